"""Random programs, from our generator and from Csmith, against their own -O0 builds."""

import functools
from collections.abc import Callable, Iterable

from .. import argument_lists, counters, machines, overlaps
from ..generator import OPTIONAL, generate
from ..process import Failure, run
from .case import STRESS, Case, Skip, Workshop, unless_gcc_fails_too

# Compiler flags and plugin arguments.  The seed picks one, so that each program costs one build.
MODES: list[tuple[str, tuple[str, ...]]] = [
    ("-O2", STRESS),
    ("-O2", ("stress",)),
    ("-O3 -flto", STRESS),
    ("-O2 -g", ("stress",)),
    ("-O1 -fno-inline", STRESS),
    ("-O2 -flto -flto-partition=balanced --param=lto-min-partition=200 -g", ("stress",)),
    ("-O3", ("growth=unlimited",)),
]
CSMITH = ["csmith", "--max-funcs", "5", "--max-block-depth", "3", "--max-array-dim", "2"]
CSMITH += ["--max-array-len-per-dim", "4", "--max-expr-complexity", "6", "--no-volatiles"]
TRAINING_INPUT, INPUTS = "1", ("1", "2")


def compare(shop: Workshop, source: str, seed: int, trained: bool, common: list[str]) -> None:
    def outputs(program: str, seconds: int) -> list[bytes]:
        return [shop.execute(program, text, seconds=seconds) for text in INPUTS]

    shop.compile([*common, source, "-o", "expected"], None)
    try:
        expected = outputs("./expected", 1)
    except Failure:
        raise Skip from None  # Csmith's programs need not terminate
    flags, plugin = MODES[seed % len(MODES)]
    arguments = [*flags.split(), "-fchecking", *common, source]
    if trained and seed % 2:
        arguments += shop.train_gcc(arguments, TRAINING_INPUT)

    def build_and_run(plugin: tuple[str, ...] | None) -> None:
        if trained and plugin:
            shop.train(arguments, plugin, TRAINING_INPUT)
        else:
            shop.compile([*arguments, "-o", "program"], plugin)
        try:
            if (actual := outputs("./program", 10)) != expected:
                raise Failure(f"prints {actual[-1][-40:]!r}, not {expected[-1][-40:]!r}")
        except Failure as failure:
            raise Failure(f"wrong code with {flags} and {plugin}: {failure}") from None

    unless_gcc_fails_too(lambda: build_and_run(plugin), lambda: build_and_run(None))


def reduce(lines: list[str], still_fails: Callable[[list[str]], bool]) -> list[str]:
    """Deletes optional lines, in ever smaller runs, while the fault remains."""
    size = 16
    while size:
        places = [place for place, line in enumerate(lines) if line.endswith(OPTIONAL)]
        for start in reversed(range(0, len(places), size)):
            doomed = set(places[start : start + size])
            shorter = [line for place, line in enumerate(lines) if place not in doomed]
            lines = shorter if still_fails(shorter) else lines
        size //= 4
    return lines


def check_generated(seed: int, trained: bool, reducing: bool, shop: Workshop) -> None:
    program = generate(seed, trained)
    source = shop.directory / f"random{program.suffix}"

    def check(lines: list[str]) -> None:
        source.write_text("\n".join([*lines, ""]))
        compare(shop, source.name, seed, trained, [])

    def fails(lines: list[str]) -> bool:
        try:
            check(lines)
        except (Failure, Skip) as verdict:
            return isinstance(verdict, Failure)
        return False

    lines = program.text.splitlines()
    check(reduce(lines, fails) if reducing and fails(lines) else lines)


def check_csmith(seed: int, trained: bool, shop: Workshop) -> None:
    run([*CSMITH, "--no-argc", "--seed", str(seed), "-o", "random.c"], cwd=shop.directory)
    compare(shop, "random.c", seed, trained, ["-I/usr/include/csmith"])


def check_text(text: str, seed: int, trained: bool, shop: Workshop) -> None:
    (shop.directory / "random.c").write_text(text)
    compare(shop, "random.c", seed, trained, ["-Wno-psabi"])


def written_by(write: Callable[[int], str], seeds: Iterable[int], trained: bool) -> list[Case]:
    return [
        Case(str(seed), functools.partial(check_text, write(seed), seed, trained)) for seed in seeds
    ]


lists = functools.partial(written_by, argument_lists.generate)
interpreters = functools.partial(written_by, machines.generate)
loops = functools.partial(written_by, overlaps.generate)
counted_loops = functools.partial(written_by, counters.generate)


def generated(seeds: Iterable[int], trained: bool, reducing: bool = False) -> list[Case]:
    check = check_generated
    return [Case(str(seed), functools.partial(check, seed, trained, reducing)) for seed in seeds]


def csmith(seeds: range, trained: bool) -> list[Case]:
    return [Case(str(seed), functools.partial(check_csmith, seed, trained)) for seed in seeds]
