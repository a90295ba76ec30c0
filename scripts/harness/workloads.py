"""The benchmark kernels and real programs: their sources, and how to run them."""

import contextlib
import fcntl
import glob
import hashlib
import shlex
import string
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from .installation import CACHE, TESTSUITE, debian_source
from .process import Failure, run
from .split import split_kernel

BENCHMARKS = TESTSUITE / "benchmarks"
PROGRAMS = TESTSUITE / "programs"
PROGRAM_SUITES = ("programs", "large", "held-out", "libraries", "interpreters")
SUITES = ("specialize", "fields", "split", "values", "patterns", "everyday", *PROGRAM_SUITES)


@dataclass(frozen=True)
class Sources:
    files: list[Path]
    flags: list[str]
    libraries: list[str]
    arguments: list[str]  # these come before the seed on the program's command line


@dataclass(frozen=True)
class Workload:
    suite: str
    name: str
    path: Path  # a kernel's file, or the folder of a program's recipe
    flags: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"{self.suite}/{self.name}"

    def by_hand(self) -> "Workload | None":
        if self.suite == "patterns":
            return Workload(self.suite, self.name, self.path, ("-DBY_HAND",))
        path = BENCHMARKS / f"{self.suite}-by-hand" / self.path.name
        return Workload(self.suite, self.name, path) if path.is_file() else None

    def digest(self) -> str:
        """Changes whenever one of our own files behind the workload does."""
        own = sorted(self.path.iterdir()) if self.path.is_dir() else [self.path]
        headers = [TESTSUITE / "workload.h"]
        return hashlib.sha256(b"".join(path.read_bytes() for path in own + headers)).hexdigest()

    def sources(self) -> Sources:
        if self.path.is_dir():
            return _follow_recipe(self.path)
        if self.suite == "everyday":
            return Sources([self.path], [*self.flags, "-fopenmp"], ["-fopenmp", "-lm"], [])
        if self.suite != "split":
            return Sources([self.path], list(self.flags), ["-lm"], [])
        with locked(CACHE / "split" / self.digest()[:16]) as directory:
            return Sources(split_kernel(self.path, directory), [], ["-lm"], [])


@contextlib.contextmanager
def locked(directory: Path) -> Iterator[Path]:
    """Creates a cache directory and keeps other processes out of it."""
    directory.mkdir(parents=True, exist_ok=True)
    with open(f"{directory}.lock", "wb") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield directory


def _read_recipe(folder: Path) -> dict[str, str]:
    return tomllib.loads((folder / "recipe.toml").read_text())


def _follow_recipe(folder: Path) -> Sources:
    recipe = _read_recipe(folder)
    places = {"here": str(folder), "src": str(debian_source(recipe["package"]))}
    if script := recipe.get("prepare"):
        key = hashlib.sha256(script.encode()).hexdigest()[:12]
        with locked(CACHE / "prepared" / f"{folder.name}-{key}") as directory:
            places["prepared"] = str(directory)
            if not (directory / ".done").exists():
                run(["sh", "-ec", script], cwd=directory, env={**places, "CC": "gcc", "CXX": "g++"})
                (directory / ".done").touch()

    def words(key: str) -> list[str]:
        return [string.Template(w).substitute(places) for w in shlex.split(recipe.get(key, ""))]

    def files(key: str) -> Iterator[Path]:
        for pattern in words(key):
            if not (matches := sorted(glob.glob(pattern))):
                raise Failure(f"{folder / 'recipe.toml'}: no file matches {pattern}")
            yield from map(Path, matches)

    excluded = set(files("exclude"))
    return Sources(
        [file for file in files("sources") if file not in excluded],
        words("flags"),
        words("libraries"),
        words("arguments"),
    )


def suite(name: str) -> list[Workload]:
    if name in PROGRAM_SUITES:
        folders = sorted(path.parent for path in PROGRAMS.glob("*/recipe.toml"))
        paths = [f for f in folders if _read_recipe(f).get("suite", "programs") == name]
    else:
        paths = sorted((BENCHMARKS / ("specialize" if name == "split" else name)).glob("*.c*"))
    return [Workload(name, path.stem, path) for path in paths]


def select(names: Sequence[str]) -> list[Workload]:
    """The workloads that SUITE, SUITE/NAME or NAME stand for."""
    known = [workload for name in SUITES for workload in suite(name)]
    chosen: list[Workload] = []
    for name in names:
        found = [workload for workload in known if name in (workload.suite, str(workload))]
        found = found or [workload for workload in known if workload.name == name][:1]
        if not found:
            raise Failure(f"no suite or workload is called {name}; --list shows them")
        chosen += [workload for workload in found if workload not in chosen]
    return chosen
