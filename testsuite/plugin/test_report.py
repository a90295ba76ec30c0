"""Build records, `ramet report` and its page."""

import json
import re

import pytest
from browser import evaluate
from projects import SOURCES, copy_example
from toolchain import RAMET, pkg_config, plugin

HOT, GREY, COLD, MISSED = [240, 128, 100], [205, 205, 198], [120, 175, 235], [245, 200, 70]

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


def data_of(tools, *inputs):
    page = tools.run(RAMET, "report", "-o", "-", *inputs).stdout
    return json.loads(re.search(r'type="application/json">(.*?)</script>', page, re.S)[1])


def test_the_page(tools):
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

    seen = evaluate(
        tools,
        "ramet-report.html",
        """
        const seen = { clones: rows("clones"), misses: rows("misses"), hints: rows("missed-hints"),
                       summary: text("summary"), images: document.images.length };
        const bottom = () => [0.4, 0.7, 0.92, 0.98].map((share) => pixel(share, 3));
        seen.temperatures = bottom();
        await choose("colour", "delivery");
        seen.deliveries = bottom();
        point("mousemove", 0.9, 2);
        seen.detail = text("detail");
        point("click", 0.9, 2);
        seen.zoomed = [rows("contexts"), pixel(0.5, 3)];
        await choose("search", "BOX<int>");
        seen.found = [rows("clones").length, rows("contexts").length];
        await choose("search", "missed");
        seen.missed = rows("contexts").length;
        const name = code(`std::map<${"std::pair<int, int>, ".repeat(5)}int>::at(int)`);
        seen.names = [name.textContent, name.click() ?? name.textContent.length];
        return seen;
        """,
    )
    sums = [
        row
        for row in seen["clones"]
        if "box<int>::sum(unsigned int, unsigned int, char const*)" in row[0]
    ]
    assert len(sums) == 2
    assert all(
        f"{ODD_FILE}:6" in row[0] and int(row[2].replace(",", "")) > 0 < int(row[4]) for row in sums
    )
    assert any("k = 7" in row[1] for row in sums)

    source, reason, remedy, *_ = next(row for row in seen["misses"] if "banned" in row[1])
    assert "<script>errors.push(1)</script>" in source
    assert f"{ODD_FILE}:25 in main" in source
    assert "marked RAMET_NO_SPECIALIZE" in reason
    assert remedy == "Remove RAMET_NO_SPECIALIZE from it."
    assert [row[3] for row in seen["hints"]] == ["1,500", "500"]
    assert "only the callers of fixed set it apart" in seen["hints"][0][1]
    assert "80%\nof hot and cold bytes hinted" in seen["summary"]
    assert seen["images"] == 0

    assert seen["temperatures"] == [COLD, HOT, COLD, HOT]
    assert seen["deliveries"] == [COLD, HOT, MISSED, MISSED]
    assert seen["detail"].endswith(f"called at {ODD_FILE}:22: 1,500 bytes; 100% missed")
    [[context], colour] = seen["zoomed"]
    assert context[1:4] == ["cold", "missed\na caller cannot be cloned", "1,500"]
    assert colour == MISSED
    assert seen["found"] == [2, 0]
    assert seen["missed"] == 2
    assert seen["names"] == ["std::map\u2039\u2026\u203a::at(int)", 127]


def test_a_hundred_thousand_contexts(tools):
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
    seen = evaluate(
        tools,
        "ramet-report.html",
        """
        const seen = [text("summary"), text("advice"), document.querySelectorAll("*").length];
        point("click", 0.0001, 4);
        point("mousemove", 0.0001, 5);
        seen.push(text("detail"));
        await choose("search", "rare.c");
        return [...seen, rows("contexts"), pixel(0.5, 3)];
        """,
    )
    summary, advice, elements, detail, [found], colour = seen
    assert "100,001\nheap contexts" in summary
    assert "-fplugin-arg-ramet-record" in advice
    assert elements < 1000
    assert detail.startswith("level3 called at deep.c:")
    assert found[0] == "malloc ← rare:2 ← level0:4"
    assert colour == GREY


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
        whole.replace(b"ramet-record\x001", b"ramet-record\x009")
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


def test_a_profile_without_allocations(tools):
    tools.write("values", VALUES_ONLY)
    source = tools.write("app.c", "int main(void) {}")
    tools.compile("-O2", *plugin("profile-use=values", "record"), source)
    tools.run(RAMET, "report", "a.out", "values")
    script = 'return [text("advice"), document.getElementById("heap").hidden];'
    advice, is_hidden = evaluate(tools, "ramet-report.html", script)
    assert "records no allocation" in advice
    assert is_hidden
