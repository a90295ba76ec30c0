"""The report's estimates are right, and following its advice brings a gain."""

import json
import re

import pytest
from toolchain import RAMET, plugin

PROGRAM = """
#include <ramet.h>
#include <stdio.h>
struct format { unsigned width, shift, is_swapped, is_inverted; };
unsigned char data[4096];
#ifndef MARK
#define MARK static
#endif
#ifndef CALL
#define CALL decode
#endif
#ifndef SHOW
#define SHOW
#endif
#ifndef ROUNDS
#define ROUNDS 400
#endif
MARK __attribute__((noinline)) unsigned decode(const struct format *format, unsigned count) {
    unsigned total = 0;
    for (unsigned i = 0; i < count; i++) {
        unsigned value = 0;
        for (unsigned byte = 0; byte < format->width; byte++)
            value = value << 8 | data[i + (format->is_swapped ? format->width - 1 - byte : byte)];
        total += (format->is_inverted ? ~value : value) >> format->shift;
    }
    return total;
}
static __attribute__((noinline, unused)) unsigned outer(const struct format *format, unsigned count) {
    data[count]++;
    return decode(format, count) + 1;
}
const void *volatile shown;
__attribute__((noipa)) void show(const struct format *format) { shown = format; }
__attribute__((noipa)) unsigned mix(unsigned seed) {
    for (unsigned i = 0; i < 3000; i++) seed = seed * 31 + i;
    return seed;
}
int main(int count, char **words) {
    struct format format = {2, 3, 1, 0}, copy = format, other = {count, count, count, count};
    SHOW;
    unsigned total = decode(&other, 3);
    for (int round = 0; round < ROUNDS; round++) {
        data[round] = mix(round);
        total += CALL(&format, 1000 * count);
    }
    printf("%u\\n", total);
}
"""


def build(tools, flags, source=PROGRAM):
    """What the report says of a build, which is then a.out."""
    tools.write("app.c", source)
    tools.compile("-O2", *plugin("record"), "app.c", *flags)
    page = tools.run(RAMET, "report", "-o-", "a.out").stdout
    return json.loads(re.search(r'type="application/json">(.*?)</script>', page, re.S)[1])


def trained(tools, flags, source=PROGRAM):
    build(tools, [*flags, "-fprofile-generate"], source)
    (tools.directory / "a-app.gcda").unlink(missing_ok=True)
    tools.run("./a.out")
    return build(tools, [*flags, "-fprofile-use"], source)


def remarks(data, kind):
    return [remark for remark in data["remarks"] if remark["kind"] == kind]


def instructions(tools):
    """Unlike a time, this count does not depend on the machine's load."""
    result = tools.run("valgrind", "--tool=lackey", "./a.out")
    return result.stdout, int(
        re.search(r"guest instrs: +([\d,]+)", result.stderr)[1].replace(",", "")
    )


NO_GROWTH, ANY_GROWTH = (f"-fplugin-arg-ramet-growth={limit}" for limit in (0, "unlimited"))


@pytest.mark.parametrize(
    ("before", "advice", "after"),
    [
        (["-DMARK=RAMET_NO_SPECIALIZE static"], "Remove RAMET_NO_SPECIALIZE from decode.", []),
        (["-DMARK=__attribute__((noipa)) static"], "Remove that attribute from decode.", []),
        (["-DMARK=__attribute__((weak))"], "Make decode static or hidden and not weak", []),
        (
            ["-DMARK=", "-fPIC"],
            "-fno-semantic-interposition",
            ["-DMARK=", "-fPIC", "-fno-semantic-interposition"],
        ),
        (
            ["-DMARK=__attribute__((cold)) static"],
            "If decode is hot, mark it RAMET_SPECIALIZE.",
            ["-DMARK=__attribute__((cold)) static RAMET_SPECIALIZE"],
        ),
        (
            ['-DMARK=__attribute__((optimize("Os"))) static'],
            "Compile decode with -O2 or -O3, and do not mark it cold",
            [],
        ),
        (["-DSHOW=show(&format)"], "Pass a copy here.", ["-DSHOW=show(&copy)"]),
        ([NO_GROWTH], ANY_GROWTH, [ANY_GROWTH]),
        (["-DCALL=outer", NO_GROWTH], ANY_GROWTH, ["-DCALL=outer", ANY_GROWTH]),
    ],
)
def test_the_top_advice_brings_a_gain(tools, before, advice, after):
    top = remarks(build(tools, before), "miss")[0]
    assert advice in top["remedy"]
    assert not top["isMinor"]
    output, slow = instructions(tools)
    build(tools, after)
    same_output, fast = instructions(tools)
    assert (same_output, slow / fast > 1.3) == (output, True)


def test_the_prediction_matches_the_count(tools):
    held_back = trained(tools, ["-DMARK=__attribute__((noipa)) static"])
    slow = instructions(tools)[1]
    assert held_back["effect"]["speedup"] == 1
    [decode, mix] = remarks(held_back, "time")
    assert (decode["name"], decode["remedy"]) == ("decode", "Remove that attribute from decode.")
    assert (mix["name"], mix["remedy"]) == ("mix", "")
    assert decode["share"] + mix["share"] == pytest.approx(1, abs=0.01)

    data = trained(tools, [])
    assert not data["effect"]["isGuess"]
    assert data["effect"]["speedup"] == pytest.approx(slow / instructions(tools)[1], rel=0.25)
    assert [source["name"] for source in data["effect"]["sources"]] == ["decode"]
    text = tools.run(RAMET, "report", "--text", "a.out").stdout
    assert re.match(r"Specialization is predicted to make this \d\.\d\dx as fast", text)
    assert "mix at app.c:" in text
    assert not (tools.directory / "ramet-report.html").exists()

    assert build(tools, [])["effect"]["isGuess"]
    assert "guessed to make this ~" in tools.run(RAMET, "report", "--text", "a.out").stdout


def test_no_advice_names_an_option_in_use(tools):
    seldom = (
        PROGRAM.replace("i < 3000", "i < 3000000")
        .replace("1000 * count", "count")
        .replace("noipa)) unsigned mix", "noinline)) unsigned mix")
    )
    flags = ["-DROUNDS=20", "-DMARK=__attribute__((used))", "-flto"]
    misses = remarks(trained(tools, flags, seldom), "miss")
    [miss] = [m for m in misses if "often" in m["text"] and "specialize" in m["text"]]
    assert miss["remedy"] == "If decode is hot, mark it RAMET_SPECIALIZE."
    assert miss["isMinor"]
    for lto, is_advised in {"-flto": False, "-fno-lto": True}.items():
        top = remarks(build(tools, ["-DSHOW=show(&format)", lto]), "miss")[0]
        assert ("-flto" in top["remedy"]) == is_advised


def test_a_value_that_never_occurred_gets_no_calls(tools):
    source = """
    #include <limits.h>
    __attribute__((noinline)) static long sum(long divisor) {
        long total = 0;
        for (long i = 0; i < 100; i++) total += i * i / divisor;
        return total;
    }
    volatile long input = 7, complaints;
    int main(void) {
        long total = 0;
        for (int i = 0; i < 1000; i++) {
            long value = input;
            if (value < 0) complaints++, value = LONG_MIN;
            else if (i % 4 == 0) complaints++, value = 10;
            total += sum(value);
        }
        return !total;
    }
    """
    clones = remarks(trained(tools, [], source), "clone")
    assert [(c["text"], c["calls"], c["isGuess"]) for c in clones] == [("divisor = 10", 250, 0)]


def test_names_are_those_of_the_source(tools):
    users = "".join(
        f"""unsigned use{n}(unsigned count) {{
            static const struct format e = {{{n}, 3, 1, 0}};
            return decode(&e, count);
        }}\n"""
        for n in (2, 3)
    )
    texts = {remark["text"] for remark in remarks(build(tools, [], PROGRAM + users), "clone")}
    assert "format = &e" in texts
    assert not any("#" in text for text in texts)


def test_no_advice_asks_to_edit_the_library(tools):
    inside = PROGRAM.replace("    SHOW;", '#line 9 "/usr/include/c++/tuple"\n    SHOW;')
    top = remarks(build(tools, ["-DSHOW=show(&format)"], inside), "miss")[0]
    assert ("escapes here" in top["text"], top["remedy"]) == (True, "")
