"""scripts/try, bisect and bench, as a user runs them."""

import json

import pytest
from toolchain import CC, PREFIX, ROOT

# Only the clone for 7 behaves differently: its shift is undefined, and GCC makes 0 of it.
# Without the unused entry, GCC 16 finds that every valid shift is by 0.
UNIT = """
    __attribute__((noinline)) static int divide(int x, int divisor)
    {
        static const int shifts[8] = {[1] = 1, [7] = 32};
        return x / divisor + (1 << shifts[divisor & 7]);
    }
    int NAME(int x) { return divide(x, 3) + divide(x, SECOND) + divide(x, 11) + divide(x, x); }
"""


@pytest.fixture
def script(tools):
    def run(name, *arguments, check=True):
        environment = {"RAMET_PREFIX": str(PREFIX)}
        return tools.run(ROOT / "scripts" / name, *arguments, check=check, env=environment)

    return run


def test_try_shows_the_clones_of_its_example(script):
    output = script("try").stdout
    assert "shrink.ramet." in output
    assert "The outputs match" in output


def test_try_passes_flags_and_arguments(tools, script):
    tools.write("my file.c", "int main(int argc, char **argv) { return argc != WANTED; }")
    output = script("try", "my file.c", "-DWANTED=3", "--", "a", "b").stdout
    assert "Even without Ramet" not in output
    assert "The outputs match" in output


def test_try_names_a_missing_file(script):
    result = script("try", "absent.c", check=False)
    assert (result.returncode, result.stderr) == (1, "try: no such file: absent.c\n")


@pytest.mark.parametrize("lto", ["", "-flto"])
def test_bisect_finds_the_change(tools, script, lto):
    for name, second in (("a", "5"), ("b", "7"), ("c", "13")):
        tools.write(f"{name}.c", UNIT.replace("NAME", name).replace("SECOND", second))
    tools.write(
        "main.c",
        """
        int a(int), b(int), c(int);
        volatile int x = 100;
        int main(void) { return a(x) + b(x) + c(x) != 3 * (33 + 9 + 1 + 4) + 20 + 14 + 7; }
        """,
    )
    flags = f"-O2 -fno-ipa-icf {lto} $RAMET_FLAGS -fplugin-arg-ramet-stress"
    output = script("bisect", f"{CC} {flags} a.c b.c c.c main.c && ./a.out").stdout
    verdict = output.partition("The command fails from change")[2].splitlines()
    assert len(verdict) == 2
    assert "b.c" in verdict[1]
    assert "divisor = 7" in verdict[1]


def test_bisect_does_not_blame_ramet_for_other_failures(script):
    result = script("bisect", "false", check=False)
    assert result.returncode == 1
    assert "fails even when Ramet changes nothing" in result.stderr


def test_bench_measures_each_configuration(tools, script):
    script("bench", "crc", "-c", "gcc-O2,ramet-O2+stress", "-n1", "--json", "figures.json")
    figures = json.loads((tools.directory / "figures.json").read_text())["specialize/crc"]
    assert list(figures) == ["gcc-O2", "ramet-O2+stress"]
    assert all(value > 0 for row in figures.values() for value in row.values())


def test_bench_stops_at_a_wrong_output(tools, script):
    header = tools.write("other.h", '#include <stdio.h>\n#define printf(...) puts("other")\n')
    result = script("bench", "crc", "-c", f"gcc-O2,gcc-O2+-include{header}", "-n1", check=False)
    assert result.returncode == 1
    assert "WRONG OUTPUT" in result.stderr
