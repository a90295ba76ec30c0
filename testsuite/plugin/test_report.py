"""Build records, `ramet report` and its page."""

import json
import re

import pytest
from browser import Browser
from projects import SOURCES, copy_example
from toolchain import RAMET, pkg_config, plugin

HOT, GREY = [240, 128, 100, 255], [205, 205, 198, 255]
COLD, MISSED = [120, 175, 235, 255], [245, 200, 70, 255]

VALUES_ONLY = "ramet-profile 1\nfunction main\nheat calls=1\nend\n"

ODD_FILE = "a<b>&\"c'<!--é.cc"
ODD_PROGRAM = """
#include <ramet.h>
#include <stdlib.h>
#define APART __attribute__((noinline))
void *volatile kept;
template <class T> struct box {
    APART static unsigned sum(unsigned n, unsigned k, const char *tag) {
        unsigned total = 0;
        for (unsigned i = 0; i < n; i++) total += i / k + tag[i % 4];
        return total;
    }
};
RAMET_NO_SPECIALIZE APART static unsigned banned(unsigned n, unsigned k) {
    unsigned total = 0;
    for (unsigned i = 0; i < n; i++) total += i / k;
    return total;
}
APART static void take(size_t n) { kept = malloc(n); }
RAMET_NO_SPECIALIZE APART static void fixed(size_t n) { kept = malloc(n); }
int main(int n, char **) {
    take(n * 5000);
    take(n * 3000);
    fixed(n * 1500);
    fixed(n * 500);
    unsigned total = box<int>::sum(n * 99, 7, "</script><img src=x>") + box<int>::sum(n * 99, 9, "four");
    return total + banned(n * 99, 3) + banned(n, 5) == 1; // </script><script>errors.push(1)</script>
}
"""


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    browser = Browser(tmp_path_factory.mktemp("browser"))
    yield browser
    browser.close()


def data_of(tools, *inputs):
    page = tools.run(RAMET, "report", "-o", "-", *inputs).stdout
    return json.loads(re.search(r'type="application/json">(.*?)</script>', page, re.S)[1])


def test_the_page(tools, page):
    tools.write(ODD_FILE, ODD_PROGRAM)
    tools.compile(
        "-O2", *plugin("profile-generate=prof"), ODD_FILE, *pkg_config("--libs", "ramet-profile")
    )
    tools.run("./a.out", env={"RAMET_SAMPLE_BYTES": "1"})
    [profile] = (tools.directory / "prof").iterdir()
    stated = profile.read_text()
    for size, temperature in {5000: "cold", 3000: "hot", 1500: "cold", 500: "hot"}.items():
        stated = re.sub(rf" allocations=1 bytes={size}\b", rf" {temperature}\g<0>", stated)
    profile.write_text(stated)
    tools.compile(
        "-O2", *plugin("profile-use=prof", "record"), ODD_FILE, *pkg_config("--libs", "ramet")
    )
    tools.run(RAMET, "report", "a.out", "prof")
    assert not re.search(r"https?:|<link|<img", (tools.directory / "ramet-report.html").read_text())

    page.open(tools.directory / "ramet-report.html")
    page('document.querySelectorAll(".short").forEach((short) => short.click())')
    name = "box<int>::sum(unsigned int, unsigned int, char const*)"
    sums = [row for row in page('rows("clones")') if name in row[0]]
    assert len(sums) == 2
    assert all(f"{ODD_FILE}:6" in row[0] and int(row[4]) > 0 for row in sums)
    assert any("k = 7" in row[1] for row in sums)

    source, reason, remedy, *_ = next(row for row in page('rows("misses")') if "banned" in row[1])
    assert "<script>errors.push(1)</script>" in source
    assert f"{ODD_FILE}:25\nmain" in source
    assert "marked RAMET_NO_SPECIALIZE" in reason
    assert remedy.startswith("Remove RAMET_NO_SPECIALIZE from ")
    hints = page('rows("missed-hints")')
    assert [row[3] for row in hints] == ["1,500", "500"]
    assert "only the callers of fixed set it apart" in hints[0][1]
    assert "80%\nof hot and cold bytes hinted" in page('text("summary")')
    assert page("document.images.length") == 0

    bottom = "[0.4, 0.7, 0.92, 0.98].map((share) => pixel(share, 3))"
    assert page(bottom) == [COLD, HOT, COLD, HOT]
    page('await choose("colour", "delivery")')
    assert page(bottom) == [COLD, HOT, MISSED, MISSED]
    page.point(0.9, 2)
    detail = f"fixed(unsigned long) called at {ODD_FILE}:22: 1,500 bytes; 100% missed"
    assert page('[text("detail"), text("tooltip")]') == [detail, detail]
    page.point(0.9, 2, click=True)
    [context] = page('rows("contexts")')
    assert context[1:4] == ["cold", "missed\na caller cannot be cloned", "1,500"]
    assert page("pixel(0.5, 3)") == MISSED
    page('await choose("search", "BOX<int> k")')
    assert page('[rows("clones").length, rows("contexts").length]') == [2, 0]
    page('await choose("search", "missed")')
    assert len(page('rows("contexts")')) == 2


DEEP_PATH = "/" + "directory/" * 9


@pytest.fixture
def deep(tools):
    """A page with a chain of 20 calls, and 12 contexts that differ only at its far end."""
    lines = ["ramet-profile 1", f"function main {DEEP_PATH}main.c 1"]
    lines += [f"call {i} {i}:5 step0" for i in range(1, 13)]
    for level in range(20):
        callee = f"step{level + 1}" if level < 19 else "malloc"
        lines += [f"function step{level} chain.c {level + 550}", f"call {13 + level} 2:5 {callee}"]
    chain = " ".join(str(13 + level) for level in range(20))
    lines += [
        f"context {i} {chain} malloc hot allocations={100 - i} bytes={1000 + i * 37 % 100}"
        for i in range(1, 13)
    ]
    tools.write("deep", "\n".join([*lines, "end\n"]))
    tools.write("other.html", "<p>Elsewhere")
    callers = "".join(
        f"\nunsigned f{i}(unsigned n) {{ return sum(n, {i + 3}); }}" for i in range(12)
    )
    tools.write(
        "misses.c",
        """__attribute__((noipa)) static unsigned sum(unsigned n, unsigned k) {
            unsigned total = 0; while (n--) total += n / k; return total; }"""
        + callers,
    )
    tools.compile("-O2", "-c", *plugin("record"), "misses.c", f"-ffile-prefix-map=={DEEP_PATH}")
    tools.run(RAMET, "report", "misses.o", "deep")
    return tools.directory / "ramet-report.html"


def test_shortening_keeps_what_matters(page, deep):
    page.open(deep, width=900)
    assert page('rows("misses")')[0][0].split("\n")[1] == "…/directory/directory/misses.c:3"
    outlines = [row[0] for row in page('rows("contexts")')]
    assert outlines[0] == "malloc ← step19:571 ← step18:570 ← step17:569 ← … ← main:9"
    assert len(set(outlines)) == 8
    widths = '["misses", "contexts"].map((id) => find(`#${id} td`).offsetWidth)'
    assert min(page(widths)) > 200
    assert page("document.documentElement.scrollWidth") <= 900
    pairs = "std::pair<int, int>, " * 5
    for name, short in {
        f"std::map<{pairs}int>::at(int)": "std::map\u2039…\u203a::at(int)",
        "outer_space::inner_space::parser::read(char const*, void (*)(int)) const": "…::parser::read",
        "outer_space::run(int, char**)::{lambda(int)#1}::operator()(int) const": "…::operator()",
    }.items():
        assert page(f"shortName({json.dumps(name)}, 24)") == short


def test_the_keyboard(page, deep):
    page.open(deep)
    focused = "document.activeElement.innerText"
    page('find("#misses th:last-child button").focus()')
    page.press("Enter")
    assert page(focused) == "Size"
    page.press("Tab", "Enter")
    assert page(focused).startswith(f"{DEEP_PATH}misses.c:")
    page('find("#misses .more").focus()')
    page.press("Enter")
    assert page("document.activeElement.sectionRowIndex") == 8

    page('find("#measure").focus()')
    page.press("Tab", "ArrowDown", "ArrowDown", "ArrowRight", "Enter")
    assert page("document.activeElement.tagName") == "CANVAS"
    assert [row[3] for row in page('rows("contexts")')] == ["1,085"]
    page.press("Escape")
    assert len(page('rows("contexts")')) == 8


def test_sorting(page, deep):
    page.open(deep)
    page('find("#misses th button").click()')
    lines = [int(re.search(r"misses.c:(\d+)", row[0])[1]) for row in page('rows("misses")')]
    assert lines == list(range(3, 11))
    orders = []
    for _ in range(4):
        page('find("#contexts .more").hidden || find("#contexts .more").click()')
        orders.append([int(row[0].rpartition(":")[2]) for row in page('rows("contexts")')])
        page('find("#contexts th button").click()')
    ranked, ascending, descending, again = orders
    assert ascending == descending[::-1] == sorted(ranked) != ranked == again


def test_search(page, deep):
    page.open(deep, height=400)
    page('[scrollTo(0, 500), find("#search").focus({ preventScroll: true })]')
    page.press(*"c.c")
    page('await choose("search", ".c")')
    assert page("scrollY") == 500
    for words, counts in {
        "step19:571": [0, 8],
        "step19:572": [0, 0],
        "hot main:13 ← STEP3": [0, 1],
        "1,085": [0, 1],
        "noipa misses.c:4": [1, 0],
    }.items():
        page(f'await choose("search", "{words}")')
        assert page('[rows("misses").length, rows("contexts").length]') == counts, words


def test_going_back(page, deep):
    page.open(deep)
    page('await choose("measure", "allocations")')
    page('find("#search").focus()')
    page.press(*"main:13")
    page.open(deep.with_name("other.html"))
    page.back()
    page("await pause()")
    assert page('[find("#search").value, text("detail")]') == [
        "main:13",
        "all: 88 allocations; 100% hot",
    ]


def test_a_chain_takes_one_row(page, deep):
    page.open(deep, scheme="dark")
    assert page('find("canvas").clientHeight') == 4 * 19
    page.point(0.01, 2, click=True)
    assert page('text("detail")').startswith("step0 → step1")
    assert page('find("canvas").clientHeight') == 4 * 19
    *caller, opacity = page("pixel(0.5, 1)")
    assert (min(caller) > 150, opacity) == (True, 255)


def test_a_hundred_thousand_contexts(tools, page):
    lines = ["ramet-profile 1"]
    for level in range(5):
        lines.append(f"function level{level} deep.c {100 * level + 1}")
        lines += [f"call {10 * level + i} {i}:5 level{level + 1}" for i in range(1, 11)]
    lines += [
        "function level5 deep.c 900",
        "call 51 1:5 malloc",
        "function rare rare.c 1",
        "call 52 1:1 malloc",
    ]
    for number in range(100_000):
        calls = " ".join(
            str(10 * level + int(digit) + 1) for level, digit in enumerate(f"{number:05}")
        )
        lines.append(f"context {calls} 51 malloc {'cold' if number % 4 else 'hot'} bytes=16")
    tools.write("large", "\n".join([*lines, "context 3 52 malloc neither bytes=1", "end\n"]))
    tools.run(RAMET, "report", "large")
    page.open(tools.directory / "ramet-report.html")
    assert "100,001\nheap contexts" in page('text("summary")')
    assert "-fplugin-arg-ramet-record" in page('text("advice")')
    assert page('document.querySelectorAll("*").length') < 1000
    page.point(0.0001, 4, click=True)
    page.point(0.0001, 5)
    assert page('text("detail")').startswith("level3 called at deep.c:")
    page('await choose("search", "rare.c")')
    assert [row[0] for row in page('rows("contexts")')] == ["malloc ← rare:2 ← level0:4"]
    assert page("pixel(0.5, 3)") == GREY


def test_records_follow_the_code(tools):
    copy_example(tools, "make")
    tools.compile(
        "-O2", *plugin("profile-generate=prof"), *SOURCES, *pkg_config("--libs", "ramet-profile")
    )
    tools.run("./a.out")
    tools.compile("-O2", "-c", *plugin("profile-use=prof", "record"), *SOURCES)
    tools.run("ar", "rc", "libstock.a", "allocate.o", "inventory.o")
    tools.compile("main.o", "libstock.a", "-Wl,--gc-sections", "-s", *pkg_config("--libs", "ramet"))
    # Another profile numbers the same contexts differently.
    tools.write(
        "first", "ramet-profile 1\nfunction f\ncall 1 1:1 malloc\ncontext 1 malloc cold\nend\n"
    )

    data = data_of(tools, "a.out", "first", "prof")
    assert [remark["name"] for remark in data["remarks"] if remark["kind"] == "clone"] == [
        "crates"
    ] * 2
    assert not [remark for remark in data["remarks"] if remark["kind"] == "miss"]
    delivered = [context[2:5] for context in data["profile"]["contexts"]]
    assert sorted(delivered) == [[1, 0, ""], [1, 1, "delivered"], [254, 254, "delivered"]]
    assert data_of(tools, "libstock.a", "a.out", "inventory.o")["remarks"] == data["remarks"]


@pytest.mark.parametrize("lto", ["-fno-lto", "-flto"])
def test_a_record_changes_no_code(tools, lto):
    copy_example(tools, "make")
    for name, arguments in {"plain": [], "recorded": ["record"]}.items():
        tools.compile("-O2", lto, *plugin(*arguments), *SOURCES, "-o", name)
        tools.run("objcopy", "-O", "binary", "-j", ".text", name, f"{name}.text")
    tools.run("cmp", "plain.text", "recorded.text")


def test_bad_inputs(tools):
    copy_example(tools, "make")
    tools.compile("-O2", "-c", *plugin(), SOURCES[0])
    tools.compile("-O2", "-c", *plugin("record"), SOURCES[1])
    whole = (tools.directory / "inventory.o").read_bytes()
    (tools.directory / "cut.o").write_bytes(whole[: whole.index(b"packing->per_box")])
    (tools.directory / "later.o").write_bytes(
        whole.replace(b"ramet-record\x002", b"ramet-record\x009")
    )
    tools.run("ar", "rcT", "thin.a", "inventory.o")
    tools.write("prof/first", VALUES_ONLY)
    for arguments, message in {
        ("thin.a",): "thin.a: a thin archive holds no code",
        ("prof", "-o", "prof/first"): "is an input",
        ("allocate.o",): "allocate.o: it holds no record; build it with -fplugin-arg-ramet-record",
        ("cut.o",): "its record is damaged",
        ("later.o",): "another release",
        ("absent",): "absent: No such file",
        ("inventory.o", "-o", "inventory.o"): "is an input",
        ("inventory.o", "-o", "/dev/full"): "cannot write /dev/full",
    }.items():
        result = tools.run(RAMET, "report", *arguments, check=False)
        assert (result.returncode, message in result.stderr) == (1, True), result.stderr
    assert not (tools.directory / "ramet-report.html").exists()
    assert (tools.directory / "inventory.o").read_bytes() == whole

    def page_of(*inputs):
        return tools.run(RAMET, "report", "-o", "-", *inputs, check=False).stdout

    assert '"remarks":[]' in page_of("cut.o", "prof")
    assert page_of("cut.o", "inventory.o").count('"kind":"clone"') == 2


def test_a_profile_without_allocations(tools, page):
    tools.write("values", VALUES_ONLY)
    source = tools.write("app.c", "int main(void) {}")
    tools.compile("-O2", *plugin("profile-use=values", "record"), source)
    tools.run(RAMET, "report", "a.out", "values")
    page.open(tools.directory / "ramet-report.html")
    assert "records no allocation" in page('text("advice")')
    assert page('find("#heap").hidden')
