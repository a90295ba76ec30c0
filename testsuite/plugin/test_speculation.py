"""Code is copied for guessed values, and tests each where the program loads it."""

import re

import pytest
from toolchain import TESTSUITE, pkg_config, plugin

CONTAINER = """
#include <stdlib.h>
struct set { int (*order)(int, int); int items[64]; };
struct set *newest;
__attribute__((noinline)) struct set *set_new(int (*order)(int, int))
{
    newest = calloc(1, sizeof *newest);
    newest->order = order;
    return newest;
}
__attribute__((noinline)) int set_rank(const struct set *set, int item)
{
    int rank = 0;
    while (rank < 64 && set->order(set->items[rank], item) < 0)
        rank++;
    return rank;
}
"""
USER = """
struct set *set_new(int (*order)(int, int));
int set_rank(const struct set *set, int item);
static int ascending(int a, int b) { return a - b; }
int main(int argc, char **argv)
{
    int sum = 0;
    struct set *set = set_new(ascending);
    for (int i = 0; i < 1000 * argc; i++)
        sum += set_rank(set, i & 1);
    return sum != 32000;
}
"""


@pytest.mark.parametrize("flags", [["-flto"], []], ids=["program", "units"])
def test_a_callback_needs_the_whole_program(tools, flags):
    tools.write("set.c", CONTAINER)
    tools.write("user.c", USER)
    remarks = tools.compile("-O2", *flags, *plugin(), "-fopt-info", "set.c", "user.c").stderr
    tools.run("./a.out")
    assert ("speculated that this value is ascending" in remarks) == bool(flags)
    assert bool(re.search(r"Inlin\w+ ascending\S* into set_rank", remarks)) == bool(flags)


def test_values_may_change_under_the_copies(tools):
    trap = TESTSUITE / "traps" / "changing_guesses.cc"
    built = tools.compile("-O2", "-fchecking", *plugin("stress"), "-fopt-info-ipa", trap)
    assert len(re.findall(r"run\w*: speculated", built.stderr)) >= 3, built.stderr
    tools.run("./a.out")


# Its settings come from the command line, so only training can tell them.
FILTER = """
#include <cstdio>
#include <cstdlib>
#include <vector>
struct Mixer {
    virtual unsigned mix(unsigned a, unsigned b) const = 0;
};
template <int N> struct Shift final : Mixer {
    unsigned mix(unsigned a, unsigned b) const override { return a + (b >> N); }
};
struct Format { unsigned radix; };
struct Stream { Format *format; };
struct Filter {
    Stream *stream;
    std::vector<unsigned> taps;
    Mixer *mixer;
    __attribute__((noinline)) unsigned digits(unsigned n) const
    {
        unsigned sum = 0;
        for (; n; n /= stream->format->radix)
            sum += n % stream->format->radix;
        return sum;
    }
    __attribute__((noinline)) unsigned convolve(unsigned n) const
    {
        unsigned sum = 0;
        for (size_t i = 0; i < taps.size(); i++)
            sum += taps[i] * (n + i) / (i + 1);
        return sum;
    }
    __attribute__((noinline)) unsigned blend(unsigned n) const
    {
        unsigned sum = 0;
        for (unsigned i = 0; i < n; i++)
            sum = mixer->mix(sum, i);
        return sum;
    }
};
Filter *volatile shared;
int main(int, char **argv)
{
    unsigned setting = atoi(argv[1]), sum = 0;
    Mixer *mixers[] = {new Shift<0>, new Shift<1>, new Shift<2>, new Shift<3>,
                       new Shift<4>, new Shift<5>, new Shift<6>, new Shift<7>};
    shared = new Filter{new Stream{new Format{setting}}, std::vector<unsigned>(setting, 3),
                        mixers[setting]};
    for (unsigned n = 1; n < 20000; n++)
        sum += shared->digits(n) + shared->convolve(n) + shared->blend(n % 64);
    printf("%u\\n", sum);
}
"""


@pytest.mark.parametrize("lto", [["-flto"], []], ids=["lto", "unit"])
def test_training_sees_deep_fields_spans_and_types(tools, lto):
    source = tools.write("filter.cc", FILTER)
    tools.compile("-O2", source, "-o", "plain")
    libraries = pkg_config("--libs", "ramet-profile")
    tools.compile("-O2", *lto, *plugin("profile-generate=prof"), source, *libraries)
    tools.run("./a.out", "6")
    profile = "".join(path.read_text() for path in (tools.directory / "prof").iterdir())
    for seen in ("arg1+0>0>0:4=6", "arg1+8:span=24", "arg1+32>0:8=&_ZTV5ShiftILi6EE+16"):
        assert seen in profile

    flags = ["-O2", *lto, "-fchecking", "-fopt-info-ipa", *plugin("profile-use=prof")]
    remarks = tools.compile(*flags, source, *pkg_config("--libs", "ramet")).stderr
    for guessed in ("digits.* is 6", "convolve.* is 24", "blend.* is .*vtable for Shift<6>"):
        assert re.search(guessed, remarks), remarks
    for setting in ("6", "7", "2"):
        assert tools.run("./a.out", setting).stdout == tools.run("./plain", setting).stdout

    missed = ["-O2", "-c", "-fopt-info-ipa-missed", *plugin("profile-use=prof", "growth=0")]
    remarks = tools.compile(*missed, source).stderr
    assert "did not speculate that this value is 24, because the growth budget" in remarks
