"""Our own traps and real programs, in the modes that take too long for scripts/test."""

import functools
from pathlib import Path

from .. import workloads
from ..builds import MEASURING_SEED, TRAINING_SEED
from ..installation import TESTSUITE
from ..process import Failure
from ..workloads import Workload
from .case import STRESS, Case, Workshop


def trap_sources(trap: Path) -> list[Path]:
    """A trap is one file, or a folder of files that are linked together."""
    return sorted(trap.iterdir()) if trap.is_dir() else [trap]


def traps() -> list[Path]:
    return sorted((TESTSUITE / "traps").glob("[!.]*"))


def check_trained_trap(trap: Path, flags: list[str], shop: Workshop) -> None:
    shop.train([*flags, "-fchecking", *map(str, trap_sources(trap)), "-pthread", "-lm"], ["stress"])
    shop.execute("./program")


def trained_traps() -> list[Case]:
    return [
        Case(f"{trap.stem}{''.join(flags)}", functools.partial(check_trained_trap, trap, flags))
        for flags in (["-O2"], ["-O3", "-flto"])
        for trap in traps()
    ]


def check_program(program: Workload, flags: list[str], trained: bool, shop: Workshop) -> None:
    sources = program.sources()
    arguments = [*sources.flags, *map(str, sources.files), *sources.libraries]
    shop.compile_seconds = 3600
    shop.compile([*arguments, "-o", "expected"], None)
    arguments += [*flags, "-fchecking"]
    if trained:
        shop.train(arguments, STRESS, *sources.arguments, TRAINING_SEED)
    else:
        shop.compile([*arguments, "-o", "program"], STRESS)
    expected, actual = (
        shop.execute(binary, *sources.arguments, MEASURING_SEED)
        for binary in ("./expected", "./program")
    )
    if actual != expected:
        raise Failure(f"prints {actual[-200:]!r}, not {expected[-200:]!r}")
    shop.note = f"{shop.guesses} places with guesses"


def programs(trained: bool) -> list[Case]:
    return [
        Case(
            f"{program.name}{''.join(flags)}",
            functools.partial(check_program, program, flags, trained),
        )
        for flags in (["-O2", "-flto"], ["-O2"])
        for program in workloads.select(workloads.PROGRAM_SUITES)
    ]
