"""A loop gets a copy for buffers that do not overlap, which keeps in registers what it reloads."""

import re

import pytest
from toolchain import plugin

ASKED = "asked for a copy of this loop for buffers that do not overlap"

# The second call of each overwrites the object's own fields.
CONTAINERS = """
#include <cstdio>
#include <vector>
struct Cipher {
    unsigned char key;
    std::vector<unsigned char> data;
    double total;
    size_t count;
    __attribute__((noinline)) void mask()
    {
        for (size_t i = 0; i < data.size(); i++)
            data[i] ^= key;
    }
    __attribute__((noinline)) void scale(double *to, const double *from)
    {
        for (size_t i = 0; i < count; i++)
            to[i] = from[i] / 2, total += from[i];
    }
};
Cipher *volatile shared;
int main(int argc, char **)
{
    shared = new Cipher{(unsigned char)argc, std::vector<unsigned char>(99 + argc), 0, 50};
    std::vector<double> from(50, 3), to(50);
    for (int round = 0; round < 1001; round++) {
        shared->mask();
        shared->count = round % 2 ? 50 : 1;
        shared->scale(round % 2 ? to.data() : &shared->total, from.data());
    }
    printf("%d %g %g\\n", shared->data[77], shared->total, to[49]);
}
"""


def build(tools, source, *flags):
    tools.compile("-O2", source, "-lm", "-o", "plain")
    built = tools.compile("-O2", "-fchecking", "-fopt-info-optimized", *flags, source, "-lm")
    assert tools.run("./a.out").stdout == tools.run("./plain").stdout
    return built.stderr


@pytest.mark.parametrize("flags", ["-g", "-O3 -flto"])
def test_a_loop_over_a_vector_of_bytes_is_vectorized(tools, flags):
    remarks = build(tools, tools.write("a.cc", CONTAINERS), *flags.split(), *plugin())
    assert re.search(f"a.cc:10:.*{ASKED}", remarks)
    assert re.search(f"a.cc:15:.*{ASKED}", remarks)
    assert re.search("a.cc:10:.*loop vectorized", remarks)


@pytest.mark.parametrize("flag", ["-Os", "-fplugin-arg-ramet-growth=0"])
def test_flags_that_forbid_it(tools, flag):
    assert ASKED not in build(tools, tools.write("a.cc", CONTAINERS), *plugin(), flag)


@pytest.mark.parametrize(
    "loop",
    [
        # An empty loop never follows the pointer.
        "for (unsigned i = 0; i < n; i++) out[i] = *s->wild;",
        # Nor does one that is left in its first trip.
        "for (unsigned i = 0; i < 64; i++) { if (in[i] >= n) break; out[i] = *s->wild; }",
        # The first store makes the pointer valid.
        "for (unsigned i = 0; i < 64; i++) { *slot = in; out[i] = *s->wild; }",
        # The call does not return.
        "for (unsigned i = 0; i < 64; i++) { leave(); out[i] = *s->wild + *in; }",
    ],
    ids=["empty", "left", "repaired", "ended"],
)
def test_no_load_is_made_that_the_program_would_not_make(tools, loop):
    source = tools.write(
        "a.c",
        f"""
        #include <stdlib.h>
        struct state {{ unsigned char *wild; }};
        __attribute__((noipa)) static void leave(void) {{ exit(0); }}
        __attribute__((noinline)) void fill(struct state *s, unsigned char *out, unsigned char *in,
                                            unsigned char **slot, unsigned n)
        {{
            {loop}
        }}
        __typeof__(fill) *volatile hidden = fill;
        int main(void)
        {{
            static unsigned char out[64], in[64];
            struct state s = {{(unsigned char *)8}};
            hidden(&s, out, in, &s.wild, 0);
        }}
        """,
    )
    build(tools, source, *plugin("stress"))


def test_a_stored_constant_does_not_get_to_libm(tools):
    source = tools.write(
        "a.c",
        """
        #include <math.h>
        #include <stdio.h>
        __attribute__((noinline)) double root(double *cell, double *out)
        {
            double last;
            int i = 0;
            do
                *cell = 27, out[i] = i, last = *cell;
            while (++i < 100);
            return cbrt(last);
        }
        __typeof__(root) *volatile hidden = root;
        int main(void)
        {
            static double cell, out[100];
            printf("%a\\n", hidden(&cell, out));
        }
        """,
    )
    assert ASKED not in build(tools, source, *plugin("stress"))
