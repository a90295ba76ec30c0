"""The macros of ramet.h."""

import pytest
from heap import INCLUDE
from projects import copy_example, placed
from toolchain import pkg_config, plugin

STRICT = ["-O2", "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-fchecking", INCLUDE]

PROGRAM = """
#include <ramet.h>
#include <stdio.h>
static volatile unsigned sink;
MARK __attribute__((noinline)) static void work(unsigned count, unsigned k)
{
    unsigned i;
    for (i = 0; i < count; i++) { BODY; }
}
int main(int argc, char **argv)
{
    (void)argv;
    work(100u * argc, FIRST);
    work(200u * argc, SECOND);
    printf("%u\\n", sink);
    return 0;
}
"""
SLIGHT_GAIN = "-DBODY=sink += sink * sink + k"
GREAT_GAIN = "-DBODY=sink += i / k"


def build(tools, mark, body, *flags, name="app.c", arguments=("7", "11")):
    tools.write(name, PROGRAM)
    defines = [f"-DMARK={mark}", body, f"-DFIRST={arguments[0]}", f"-DSECOND={arguments[1]}"]
    return tools.compile(*STRICT, "-fopt-info-ipa-missed", *defines, *flags, name).stderr


@pytest.mark.parametrize("name", ["app.c", "app.cc"])
@pytest.mark.parametrize("lto", ["-fno-lto", "-flto"])
def test_request_and_refusal(tools, name, lto):
    def clones(mark, body):
        build(tools, mark, body, lto, *plugin(), name=name)
        return len(tools.clones("a.out"))

    assert (clones("", SLIGHT_GAIN), clones("RAMET_SPECIALIZE", SLIGHT_GAIN)) == (0, 2)
    assert (clones("", GREAT_GAIN), clones("RAMET_NO_SPECIALIZE", GREAT_GAIN)) == (2, 0)


def test_marks_are_explained(tools):
    remarks = build(tools, "RAMET_NO_SPECIALIZE", GREAT_GAIN, *plugin("stress"))
    assert "because it is marked RAMET_NO_SPECIALIZE" in remarks
    remarks = build(tools, "RAMET_SPECIALIZE", GREAT_GAIN, *plugin(), arguments=("sink", "sink"))
    assert "work as requested, because no call passes it a constant" in remarks


def test_macros_vanish(tools):
    build(tools, "RAMET_SPECIALIZE RAMET_NO_SPECIALIZE RAMET_WRAPPER(none)", GREAT_GAIN, "-std=c89")
    tools.write("mark.c", "#include <ramet.h>\nRAMET_SPECIALIZE")
    assert "ramet_specialize" not in tools.compile(INCLUDE, "-E", "mark.c").stdout
    assert "ramet_specialize" in tools.compile(*plugin(), "-E", "mark.c").stdout


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("RAMET_SPECIALIZE int count;", "applies only to functions"),
        ("RAMET_SPECIALIZE RAMET_NO_SPECIALIZE void f(void);", "conflicts with"),
        ("int h; RAMET_WRAPPER(h) void *f(int);", "must name one function"),
        ("static void *h(int, unsigned char); RAMET_WRAPPER(h) void *f(int);", "neither static"),
        ("void *h(int); RAMET_WRAPPER(h) void *f(int);", "followed by"),
        ("void *h(long, unsigned char); RAMET_WRAPPER(h) void *f(int);", "followed by"),
        ("void *h(int, unsigned char, int); RAMET_WRAPPER(h) void *f(int);", "followed by"),
        ("RAMET_WRAPPER(h) void *f(int);", "declared"),
    ],
)
@pytest.mark.parametrize("name", ["bad.c", "bad.cc"])
def test_misuse(tools, source, message, name):
    tools.write(name, f"#include <stddef.h>\n#include <ramet.h>\n{source}\n")
    errors = tools.compile("-fsyntax-only", *plugin(), name, check=False).stderr
    assert message in errors
    assert "internal compiler error" not in errors


@pytest.mark.parametrize("language", ["c", "c++"])
@pytest.mark.parametrize("lto", ["-fno-lto", "-flto"])
def test_wrapper_in_a_library(tools, language, lto):
    copy_example(tools, "make")

    def build_all(argument, module):
        flags = ["-O2", "-w", "-fchecking", lto, *plugin(argument)]
        flags += ["-x", language, *(["-fpermissive"] if language == "c++" else [])]
        libraries = pkg_config("--libs", module)
        tools.compile(*flags, "-shared", "-fPIC", "src/allocate.c", "-o", "wrapper.so", *libraries)
        tools.compile(*flags, "src/inventory.c", "src/main.c", "-xnone", "./wrapper.so", *libraries)

    build_all("profile-generate=prof", "ramet-profile")
    tools.run("./a.out")
    build_all("profile-use=prof", "ramet")
    assert placed(tools, "./a.out") == {"cold": 5120000, "hot": 480000}

    header = tools.directory / "src" / "inventory.h"
    header.write_text(header.read_text().replace("RAMET_WRAPPER(allocate_hinted)", ""))
    build_all("profile-use=prof", "ramet")
    assert placed(tools, "./a.out") == {}


def test_a_hinted_form_may_call_its_wrapper(tools):
    tools.write(
        "app.c",
        """
        #include <ramet.h>
        #include <stdlib.h>
        void *get_hinted(size_t, unsigned char);
        RAMET_WRAPPER(get_hinted) __attribute__((noinline)) void *get(size_t n) { return malloc(n); }
        __attribute__((noinline)) void *get_hinted(size_t n, unsigned char hint) { return get(n); }
        void *volatile kept;
        int main(void) { kept = get_hinted(8, 0); return !kept; }
        """,
    )
    tools.compile(
        "-O2", *plugin("profile-generate=prof"), "app.c", *pkg_config("--libs", "ramet-profile")
    )
    tools.run("./a.out", env={"RAMET_SAMPLE_BYTES": "1"})
    [profile] = (tools.directory / "prof").iterdir()
    profile.write_text(profile.read_text().replace(" allocations=", " cold allocations="))
    tools.compile("-O2", *plugin("profile-use=prof"), "app.c", *pkg_config("--libs", "ramet"))
    tools.run("timeout", "5", "./a.out")
