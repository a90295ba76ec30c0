"""Each trap exits with 0 unless an unsound specializer breaks it.

A trap is one file in testsuite/traps, or a folder of files that are linked together.
"""

import pytest
from harness.campaigns.suites import trap_sources, traps
from toolchain import STRESS, plugin

every_trap = pytest.mark.parametrize("trap", traps(), ids=lambda path: path.stem)


def build_and_run(tools, trap, flags):
    tools.compile("-fchecking", *flags, *trap_sources(trap), "-o", "trap", "-pthread", "-lm")
    tools.run("./trap")


@every_trap
@pytest.mark.parametrize("flags", ["-O2", "-O3", "-O2 -flto", "-O3 -flto"])
@pytest.mark.parametrize("arguments", [(), STRESS], ids=["default", "stress"])
def test_trap(tools, trap, flags, arguments):
    build_and_run(tools, trap, [*flags.split(), *plugin(*arguments)])


@every_trap
def test_trap_with_loads_really_folded(tools, trap):
    build_and_run(tools, trap, ["-O2", *plugin("stress")])
