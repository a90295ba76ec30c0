"""Each trap exits with 0 unless an unsound specializer breaks it.

A trap is one file in testsuite/traps, or a folder of files that are linked together.
"""

import pytest
from toolchain import STRESS, TESTSUITE, plugin

TRAPS = sorted(path for path in (TESTSUITE / "traps").iterdir() if path.name[0] != ".")
every_trap = pytest.mark.parametrize("trap", TRAPS, ids=lambda path: path.stem)


def build_and_run(tools, trap, flags, libraries=()):
    sources = sorted(trap.iterdir()) if trap.is_dir() else [trap]
    tools.compile("-fchecking", *flags, *sources, "-o", "trap", "-pthread", "-lm", *libraries)
    tools.run("./trap")


@every_trap
@pytest.mark.parametrize("flags", ["-O2", "-O3", "-O2 -flto", "-O3 -flto"])
@pytest.mark.parametrize("arguments", [(), STRESS], ids=["default", "stress"])
def test_trap(tools, trap, flags, arguments):
    build_and_run(tools, trap, [*flags.split(), *plugin(*arguments)])


@every_trap
def test_trap_with_loads_really_folded(tools, trap):
    build_and_run(tools, trap, ["-O2", *plugin("stress")])
