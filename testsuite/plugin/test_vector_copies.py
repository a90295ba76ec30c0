"""Which loops get a vector copy at -O2, and that the copy behaves."""

import pytest
from toolchain import plugin

# The arrays overlap in the second call, and the count is anything from 0 up.
PROGRAM = """
#include <stdio.h>
static float cells[4096];
static volatile int rounds = 100, width = 37;
__attribute__((noinline)) static float step(float *to, const float *from, int rows, int n)
{
    float sum = 0;
    for (int row = 0; row < rows; row++)
        for (int i = 0; i < n; i++)
            %s;
    return sum;
}
int main(void)
{
    float sum = 0;
    for (int i = 0; i < 4096; i++)
        cells[i] = (float)(i %% 17);
    for (int round = 0; round < rounds; round++) {
        sum += step(cells, cells + 1000, width / 10, round %% width);
        sum += step(cells + 2001, cells + 2000, width / 10, round %% width);
    }
    printf("%%a %%a %%a\\n", sum, cells[20], cells[2020]);
}
"""
PLAIN = "to[i] = to[i] * 0.5f + from[i] * 0.25f"
PAIRS = "to[2 * i] = from[2 * i] * 0.5f, to[2 * i + 1] = from[2 * i + 1] * 0.25f"


def build(tools, body, *flags):
    """Returns whether Ramet asked for a copy, and whether GCC made one."""
    tools.write("step.c", PROGRAM % body)
    tools.compile("-O2", "step.c", "-o", "expected")
    remarks = tools.compile("-O2", "-fopt-info-optimized", *flags, "step.c").stderr
    assert tools.run("./a.out").stdout == tools.run("./expected").stdout
    return "vector copy" in remarks, "loop versioned for vectorization" in remarks


@pytest.mark.parametrize("body", [PLAIN, PAIRS], ids=["plain", "pairs"])
@pytest.mark.parametrize("lto", [[], ["-flto"]], ids=["unit", "lto"])
def test_a_hot_loop_over_whole_arrays_gets_one(tools, body, lto):
    assert build(tools, body, *plugin(), *lto) == (True, True)


@pytest.mark.parametrize(
    "body",
    [
        "to[2 * i] = from[i] * 0.5f",
        "sum += from[i]",
        "to[i] = from[(int)to[i] & 7] * 0.5f",
        "if (from[i] > 9) break; else to[i] = from[i] * 0.5f",
    ],
    ids=["strided", "ordered_sum", "gathered", "early_exit"],
)
def test_other_loops_do_not(tools, body):
    assert build(tools, body, *plugin()) == (False, False)


@pytest.mark.parametrize(
    "flag", ["-Os", "-O1", "-fno-tree-vectorize", "-fplugin-arg-ramet-growth=0"]
)
def test_flags_that_forbid_it(tools, flag):
    assert build(tools, PLAIN, *plugin(), flag) == (False, False)


def test_at_o3_a_clone_s_byte_loop_is_vectorized_and_not_unrolled(tools):
    tools.write(
        "shift.c",
        """
        __attribute__((noinline)) static void shift(char *items, const int *from, int n, int size)
        {
            for (long i = 0; i < n; i++)
                for (long byte = 0, source = from[i]; byte < size; byte++)
                    items[i * size + byte] = items[source * size + byte];
        }
        void shift_often(char *items, const int *from, int n)
        {
            for (int round = 0; round < 100; round++)
                shift(items, from, n, 16), shift(items, from, n, 3);
        }
        """,
    )
    remarks = tools.compile("-O3", *plugin(), "-fopt-info-optimized", "-c", "shift.c").stderr
    assert "vector copy" in remarks
    assert "loop vectorized using 16 byte vectors" in remarks
