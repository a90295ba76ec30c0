"""Variadic calls get clones that take their arguments as parameters, where that pays."""

import re

import pytest
from harness import installation
from harness.campaigns import random_programs
from harness.campaigns.case import Workshop
from toolchain import CC, RAMET, STRESS, TESTSUITE, pkg_config, plugin

PROGRAM = """
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
struct point { int x, y; };
%s
int main(int argc, char **argv)
{
    unsigned long sum = 0;
    for (int round = 0; round < 100 * argc; round++)
        for (int i = 0; i < 100 * argc; i++)
            sum = sum * 3 + %s;
    printf("%%lu\\n", sum);
}
"""
STEP = """switch (%s) {
    case 'i': sum = sum * 5 + va_arg(%s, int); break;
    case 'l': sum = sum * 7 + va_arg(%s, long); break;
    case 'd': sum += (long)va_arg(%s, double); break;
    case 'p': sum ^= va_arg(%s, struct point).y; break;
    case 's': sum += strlen(va_arg(%s, char *)); break;
    default: abort(); }"""


def step(kind, ap):
    return STEP % (kind, *[ap] * 5)


def reader(name):
    return f"""static long {name}(const char *format, va_list ap)
        {{ long sum = 0; for (; *format; format++) {step("*format", "ap")} return sum; }}"""


def variadic(key, body):
    return f"""static long total({key}, ...)
        {{ long sum = 0; va_list ap; va_start(ap, key); {body} va_end(ap); return sum; }}"""


FORMATS = 'total("ild", i, 5L, round * 0.5) + total("sp", "text", (struct point){i, round})'
BY_VALUE = reader("read") + variadic("const char *key", "sum = read(key, ap);")
STYLES = {
    "by_value": (BY_VALUE, FORMATS),
    "by_address": (
        f"static long one(long sum, char c, va_list *ap) {{ {step('c', '*ap')} return sum; }}"
        + "long (*keep)(long, char, va_list *) = one;"
        + variadic("const char *key", "while (*key) sum = one(sum, *key++, &ap);"),
        FORMATS,
    ),
    "copied": (
        reader("read")
        + """static long twice(const char *format, va_list ap)
             { va_list copy; va_copy(copy, ap); long first = read(format, copy); va_end(copy);
               return first * 3 + read(format, ap); }"""
        + variadic("const char *key", "sum = twice(key, ap);"),
        FORMATS,
    ),
    "counted": (
        variadic("int key", "while (key--) sum = sum * 5 + va_arg(ap, int);"),
        "total(3, i, round, 7) + total(2, round, i)",
    ),
    "sentinel": (
        variadic("int key", "for (int n; (n = va_arg(ap, int)) != -1;) sum = sum * key + n;"),
        "total(argc, i, round, 7, -1) + total(argc, round, -1)",
    ),
    "tagged": (
        variadic("int key", f"for (int c; (c = va_arg(ap, int));) {step('c', 'ap')}"),
        "total(0, 'i', i, 'd', round * 0.5, 0) + total(0, 's', \"text\", 'i', round, 0)",
    ),
}


@pytest.fixture(autouse=True)
def x86_64(tools):
    if not tools.run(CC, "-dumpmachine").stdout.startswith("x86_64"):
        pytest.skip("lists are made flat only on x86-64")


def build(tools, definitions, calls, *flags):
    """Checks the program's output, and returns its remarks."""
    tools.write("total.c", PROGRAM % (definitions, calls))
    tools.compile("total.c", *{"-m32"} & {*flags}, "-o", "expected")
    remarks = tools.compile("-O2", "-fchecking", "-fopt-info-ipa-all", *flags, "total.c").stderr
    assert tools.run("./a.out").stdout == tools.run("./expected").stdout
    return remarks


def calls_in_main(tools):
    code = tools.run("objdump", "--disassemble=main", "a.out").stdout
    return set(re.findall(r"call.*<(\w+)", code))


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("lto", [[], ["-flto"]], ids=["unit", "lto"])
def test_a_hot_call_leaves_no_list(tools, style, lto):
    remarks = build(tools, *STYLES[style], *plugin(), *lto, "-fdump-tree-optimized")
    assert re.search(r"specialized total for .*\.\.\. = ", remarks)
    assert calls_in_main(tools) == {"printf"}
    [dump] = tools.directory.glob("*.optimized")
    assert "arguments" not in dump.read_text().partition(";; Function main")[2].split(";;")[0]


def test_the_dump_leads_to_the_same_clones(tools):
    build(tools, *STYLES["sentinel"], *plugin("dump=regions"))
    [dump] = tools.directory.glob("*.regions")
    assert tools.run(RAMET, "opt", dump).stdout.count("clone of total") == 2


def test_a_list_that_goes_on_to_the_library(tools):
    body = """for (; *key != '%'; key++) { char c = *key; STEP }
              char text[99]; sum += vsnprintf(text, sizeof text, key, ap) * text[1];"""
    definitions = variadic("const char *key", body.replace("STEP", step("c", "ap")))
    calls = 'total("id%d %g %s", i, 2.0, round, i * 0.5, "end")'
    assert "... = " in build(tools, definitions, calls, *plugin(*STRESS))


@pytest.mark.parametrize(
    "flags",
    [
        "-g -flto",
        "-g -fPIC -fno-semantic-interposition",
        "-fsanitize=address,undefined -fno-sanitize-recover=all",
        "-D_FORTIFY_SOURCE=2 -fstack-protector-strong -ftrivial-auto-var-init=pattern",
        "-O1 -fno-inline",
        "-fexceptions -fnon-call-exceptions",
    ],
)
def test_flags(tools, flags):
    remarks = build(tools, *STYLES["copied"], *plugin(*STRESS), *flags.split())
    assert re.search(r"specialized total for .*\.\.\. = ", remarks)


def test_elsewhere_a_clone_stays_variadic(tools):
    tools.write("empty.c", "#include <stdio.h>\nint main(void) {}")
    if tools.compile("-m32", "empty.c", check=False).returncode:
        pytest.skip("no 32-bit libraries")
    remarks = build(tools, BY_VALUE, FORMATS, *plugin(), "-m32")
    assert "specialized total for key = string ild\n" in remarks


def test_so_does_one_with_a_padded_argument(tools):
    definitions = BY_VALUE.replace("(ap, double)", "(ap, long double)")
    remarks = build(tools, definitions, 'total("idi", i, 2.5L, round) + total("", 1.L)', *plugin())
    assert "specialized total for key = string idi\n" in remarks


def text_of(tools, *flags):
    tools.compile(*flags, "-c", "total.c")
    tools.run("objcopy", "-O", "binary", "-j", ".text", "total.o", "text")
    return (tools.directory / "text").read_bytes()


@pytest.mark.parametrize("reads", ["vfprintf(stderr, key, ap);", "sum = read(key, ap);"])
def test_logging_does_not_grow(tools, reads):
    checks = "".join(
        f'if (x == {n * n}) return total("{"i" * n}s", {"x, " * n}"bad");' for n in range(9)
    )
    log = reader("read") + variadic("const char *key", reads)
    tools.write("total.c", PROGRAM % (f"{log} long check(int x) {{ {checks} return 0; }}", "1"))
    assert text_of(tools, "-O2", *plugin()) == text_of(tools, "-O2")


def test_a_hot_wrapper_of_the_library_gets_no_clone(tools):
    definitions = variadic("const char *key", "sum = vsnprintf(0, 0, key, ap);")
    assert "specialized" not in re.sub(
        "missed:.*", "", build(tools, definitions, 'total("%d", i) + total("%s", "")', *plugin())
    )


def test_nothing_grows_for_size(tools):
    tools.write("total.c", PROGRAM % (BY_VALUE, FORMATS))
    assert text_of(tools, "-Os", *plugin()) == text_of(tools, "-Os")


@pytest.mark.parametrize("limit", [1, 2, 4, 7, 11])
def test_any_prefix_of_the_changes_is_right(tools, limit):
    build(tools, *STYLES["copied"], *plugin(*STRESS, f"limit={limit}"))


def test_warnings_stay_as_they_are(tools):
    body = "int unset; while (key--) unset = va_arg(ap, int); sum = unset + va_arg(ap, int);"
    tools.write("total.c", PROGRAM % (variadic("int key", body), "total(2, i, 3) + total(0)"))
    flags = ["-O2", "-Wall", "-Wextra", "-Winline", "-c", "total.c"]
    expected = tools.compile(*flags).stderr
    assert tools.compile(*flags, *plugin(*STRESS)).stderr == expected


def test_a_debugger_sees_the_original(tools):
    definitions = BY_VALUE.replace(
        "static long total", "__attribute__((noinline)) static long total"
    )
    build(tools, definitions, FORMATS, *plugin(), "-g")
    assert tools.clones("a.out")
    shown = tools.run("gdb", "-batch", "-ex", "break total", "-ex", "run", "-ex", "bt", "a.out")
    assert re.search(r"#0 +total \(key=.*total.c:\d+\n#1 .* in main ", shown.stdout)


def test_a_profile_guards_no_entry_of_a_variadic_function(tools):
    """The function could not pass its other arguments on."""
    body = "for (int n = 0; n < 4; n++) sum += va_arg(ap, int) / key;"
    definitions = variadic("int key", body) + "long (*volatile entry)(int, ...) = total;"
    calls = "entry(argc + 6, i, round, 9, 70) + total(argc + 2, 1, i, 30, 40)"
    build(
        tools,
        definitions,
        calls,
        *plugin("profile-generate"),
        *pkg_config("--libs", "ramet-profile"),
    )
    use = plugin("stress", "profile-use=ramet-profile")
    assert "key = 3" in build(tools, definitions, calls, *use, *pkg_config("--libs", "ramet"))


def test_the_pattern_is_compiled_away(tools):
    tools.compile("-O2", *plugin(), TESTSUITE / "benchmarks" / "patterns" / "varargs.c")
    assert calls_in_main(tools) == {"printf"}


@pytest.mark.parametrize(
    "case",
    [
        *random_programs.lists(range(10), trained=False),
        *random_programs.lists([16, 17], trained=True),
    ],
    ids=lambda case: case.name,
)
def test_random_lists(tmp_path, case):
    shop = Workshop(tmp_path, installation.gcc(), installation.ramet())
    case.check(shop)
    assert shop.changed
