"""Trains a program, builds it with the profile, and records the hints that its allocator receives.

A program states what each allocation deserves by its size: HOT, COLD or NEITHER bytes.  The sizes
are written into the profile as temperatures, so these tests do not depend on the classifier.
"""

import re
from collections import Counter
from dataclasses import dataclass

from toolchain import pkg_config, plugin

HOT, COLD, NEITHER = 64, 65, 66
HINTS = {HOT: 254, COLD: 1}
TEMPERATURES = {HOT: "hot", COLD: "cold"}

PRELUDE = f"""
#include <stdlib.h>
#define NOINLINE __attribute__((noinline))
enum {{ HOT = {HOT}, COLD = {COLD}, NEITHER = {NEITHER} }};
static void *volatile kept;
"""

RECORDER = r"""
#include <cstdio>
#include <cstdlib>
#include <new>
enum class __hot_cold_t : unsigned char {};
extern "C" void *ramet_malloc(size_t size, unsigned char hint)
{
    printf("hint %zu %d\n", size, hint);
    return malloc(size);
}
void *operator new(size_t size, __hot_cold_t hint) { return ramet_malloc(size, (int)hint); }
void *operator new[](size_t size, __hot_cold_t hint) { return ramet_malloc(size, (int)hint); }
"""


@dataclass
class Outcome:
    hinted: Counter  # by size, the blocks that got the hint that they deserve
    wrong: list  # (size, hint) of the others that were hinted hot or cold
    messages: str
    clones: list


class Program:
    def __init__(self, tools, recorder, flags):
        self.tools, self.recorder, self.flags = tools, recorder, list(flags)
        self.sources = []

    def write(self, name, text):
        self.tools.write("prelude.h", PRELUDE)
        self.tools.write(name, text)
        if name not in self.sources and not name.endswith(".h"):
            self.sources.append(name)
        return self

    def _build(self, output, *flags, check=True):
        command = ["-O2", "-fchecking", "-include", "prelude.h", *self.flags, *self.sources]
        return self.tools.compile(*command, "-o", output, *flags, check=check)

    def train(self, *, by_size=True):
        """Returns, by size, how many hot and cold blocks the run allocated."""
        libraries = pkg_config("--libs", "ramet-profile")
        self._build("training", *plugin("profile-generate=raw"), *libraries)
        self.tools.run("./training", env={"RAMET_SAMPLE_BYTES": "1"})
        (raw,) = (self.tools.directory / "raw").iterdir()
        lines, blocks = [], Counter()
        for line in raw.read_text().splitlines():
            counts = re.search(r" allocations=(\d+) bytes=(\d+)", line)
            size = counts and int(counts[2]) / int(counts[1])
            if size in HINTS:
                blocks[int(size)] += int(counts[1])
            lines.append(
                f"{line} {TEMPERATURES.get(size, 'neither')}" if size and by_size else line
            )
        self.tools.write("profile", "\n".join(lines))
        return blocks

    def compile(self, *arguments, flags=(), check=True):
        using = plugin("profile-use=profile", *arguments)
        return self._build("app", *using, *flags, self.recorder, check=check)

    def use(self, *arguments, flags=()):
        messages = self.compile(*arguments, flags=flags).stderr
        output = self.tools.run("./app").stdout
        seen = [tuple(map(int, pair)) for pair in re.findall(r"^hint (\d+) (\d+)$", output, re.M)]
        return Outcome(
            Counter(size for size, hint in seen if HINTS.get(size) == hint),
            [(size, hint) for size, hint in seen if hint not in (128, HINTS.get(size))],
            messages,
            self.tools.clones("app"),
        )

    def check_exact(self, *arguments, flags=()):
        """Every hot and cold block of the training run gets its hint, and no other block does."""
        blocks = self.train()
        outcome = self.use(*arguments, flags=flags)
        assert blocks
        assert (outcome.hinted, outcome.wrong) == (blocks, []), (outcome, blocks)
        assert "warning: ramet" not in outcome.messages, outcome.messages
        return outcome
