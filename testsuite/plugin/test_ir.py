"""Runs each file in testsuite/ir through the `ramet opt` command on its first line.

A comment line `; some: TEXT` says how often the output has TEXT: `no`, `one`, `some` or a number.
A final `$` in TEXT is the end of a line.  An instruction with the comment `; expect VALUE` must have
that constant, or `?` for none.
"""

import re

import pytest
from toolchain import RAMET, TESTSUITE

FILES = sorted((TESTSUITE / "ir").glob("*/*.ir"))


@pytest.mark.parametrize("file", FILES, ids=lambda file: f"{file.parent.name}/{file.stem}")
def test_file(tools, file):
    lines = file.read_text().splitlines()
    output = tools.run(RAMET, *lines[0].split()[2:], file).stdout
    checks = 0
    for number, line in enumerate(lines, 1):
        if stated := re.fullmatch(r"; (no|one|some|\d+): (.*)", line):
            count = output.count(re.sub(r"\$$", "\n", stated[2]))
            wanted = {"no": 0, "one": 1, "some": max(count, 1)}.get(stated[1], stated[1])
            assert count == int(wanted), f"{line}\n{output}"
        elif stated := re.search(r"; expect (\S+)$", line):
            found = re.search(rf"(?m) at {number}\b(?: *; = (\S+))?", output)
            assert (found[1] or "?") == stated[1], f"line {number}: {line}\n{output}"
        checks += bool(stated)
    assert checks


def test_a_field_stays_constant_through_100000_regions(tools):
    """Nested loops and diamonds in turn, each writing the field next to the constant one."""
    text = (TESTSUITE / "ir" / "specialize" / "liveness_trims_the_fields_of_a_key.ir").read_text()
    regions = "".join(
        f"to r{i}\n"
        * (i == 0)
        + f"r{i}:\n branch %flag\n to r{i + 1}, r{i + 2}\nr{i + 1}:\n store %s4, u32 {i} size 4\n"
        f" branch %flag\n to r{i + 2}, r{i // 64 * 64}\n"
        for i in range(0, 100000, 2)
    )
    large = tools.write("large.ir", f"{text}{regions}r100000:\n call p64 @by_field, %s\n")
    assert tools.run(RAMET, "opt", large).stdout.count("-> by_field version 1") == 3
