"""A callback that a container on the heap holds is inlined behind a test."""

import re

import pytest
from toolchain import plugin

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
def test_it_needs_the_whole_program(tools, flags):
    tools.write("set.c", CONTAINER)
    tools.write("user.c", USER)
    remarks = tools.compile("-O2", *flags, *plugin(), "-fopt-info", "set.c", "user.c").stderr
    tools.run("./a.out")
    assert ("calls ascending directly" in remarks) == bool(flags)
    assert bool(re.search(r"Inlin\w+ ascending\S* into set_rank", remarks)) == bool(flags)
