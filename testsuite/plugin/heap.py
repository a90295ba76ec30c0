"""What the tests of heap profiles share."""

from dataclasses import dataclass, field

from toolchain import PREFIX, RAMET, ROOT, TESTSUITE, pkg_config, plugin

INCLUDE = f"-I{PREFIX / 'include'}"
STRESS = TESTSUITE / "heap" / "stress.c"
RUNTIME = ROOT / "runtime"
EVERY_BLOCK = {"RAMET_SAMPLE_BYTES": "1"}

# Functions that keep the optimizer from removing an allocation or its accesses.
PRELUDE = """
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <malloc.h>
#include <ramet.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#define APART __attribute__((noinline, unused))
static void *volatile kept;
static inline void *keep(void *block) { return kept = block; }
APART static void touch(void *block, int times) { while (times--) *(volatile char *)block = 1; }
"""


@dataclass
class Context:
    temperature: str
    counts: dict = field(default_factory=dict)


def instrument(tools, *arguments, output="train"):
    libraries = pkg_config("--libs", "ramet-profile")
    flags = ["-O2", "-fchecking", *plugin("profile-generate=profile")]
    tools.compile(*flags, *arguments, "-o", output, *libraries)


def contexts(tools, path="profile"):
    """By folded stack, such as "main;f;malloc".  Calls in one function are added together."""
    found = {}
    for count in ("allocations", "bytes", "accesses"):
        for line in tools.run(RAMET, "show", "--folded", f"--by={count}", path).stdout.splitlines():
            stack, temperature, amount = line.rsplit(" ", 2)
            counts = found.setdefault(stack, Context(temperature.strip("[]"))).counts
            counts[count] = counts.get(count, 0) + int(amount)
    return found


def train(tools, source, *flags, name="program.c", env=None):
    instrument(tools, tools.write(name, PRELUDE + source).name, *flags)
    tools.run("./train", env=env)
    return contexts(tools)


def files(tools, directory="profile"):
    return sorted((tools.directory / directory).iterdir())
