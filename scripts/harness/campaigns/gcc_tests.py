"""GCC's own tests.  Whatever compiles, links or runs without Ramet must do so with it.

Only the DejaGnu directives that say how to build a test are followed.  A test that needs more
fails without Ramet too, and is skipped.
"""

import functools
import itertools
import random
import re
import shlex
from pathlib import Path

from ..installation import CACHE
from ..process import Failure, run
from ..workloads import locked
from .case import STRESS, Case, Workshop, unless_gcc_fails_too

# Each folder with what DejaGnu does by default, most likely to find a fault first.
FOLDERS = {
    "gcc.dg/ipa": "compile",
    "gcc.c-torture/execute": "run",
    "g++.dg/ipa": "compile",
    "g++.dg/torture": "compile",
    "gcc.dg/torture": "compile",
    "gcc.c-torture/compile": "compile",
    "gfortran.fortran-torture/execute": "run",
}
LIBRARY_FOLDERS = "[123][0-9]_*"  # one for each clause of the standard
MODES = {"O2": ["-O2"], "O3-lto": ["-O3", "-flto"]}
# The selectors that hold on x86-64 and matter to many tests.
THIS_TARGET = re.compile(r"^(?!.*!).*(x86_64|fpic|c\+\+1[147]\b|lp64)")


def unpack_folders(parent: str, *folders: str) -> Path:
    """Unpacks some folders of the test suite in `parent`."""
    with locked(CACHE / f"{parent}-testsuite") as directory:
        if not (directory / ".done").exists():
            if not (archives := sorted(Path("/usr/src/gcc-12").glob("gcc-12*.tar.*"))):
                raise Failure("Debian's gcc-12-source is not installed")
            wanted = [f"*/{parent}/testsuite/{name}" for name in folders]
            tar = ["tar", "--strip-components=3", "--wildcards", "-xf", str(archives[0])]
            run([*tar, *wanted], cwd=directory)
            (directory / ".done").touch()
    return directory


def unpack() -> Path:
    return unpack_folders("gcc", *{folder.split("/")[0] for folder in FOLDERS})


def directive(text: str, name: str) -> list[str]:
    found = re.findall(rf'{{\s*dg-{name}\s+(?:{{\s*)?"([^"]*)"([^\n]*)', text)
    chosen = [words for words, rest in found if "target" not in rest or THIS_TARGET.match(rest)]
    return [word for words in chosen for word in shlex.split(words.replace("'", ""))]


def check(test: Path, action: str, mode: list[str], shop: Workshop) -> None:
    text = test.read_text(errors="replace")
    if stated := re.search(r"{\s*dg-do\s+(\w+)", text):
        action = stated[1]
    flags = directive(text, "(?:additional-)?options")
    flags = [flag for flag in flags if not re.match("-fdump-|-fopt-info|-[cS]$", flag)]
    sources = [test, *(test.parent / name for name in directive(text, "additional-sources"))]
    arguments = [*flags, *mode, "-fchecking", *map(str, sources), "-o", "program"]
    if action in ("run", "link"):
        arguments += ["-lm"]
    else:
        # With LTO, Ramet runs in the link, so make one that needs no main.
        arguments += ["-r", "-flinker-output=nolto-rel"] if "-flto" in mode else ["-S"]
    driver = re.sub("gcc(?=[^/]*$)", "gfortran", shop.compiler.cc) if ".f" in test.suffix else ""

    def build_and_run(plugin: tuple[str, ...] | None) -> None:
        shop.compile(arguments, plugin, driver)
        if action == "run":
            shop.execute("./program", seconds=10)

    unless_gcc_fails_too(lambda: build_and_run(STRESS), lambda: build_and_run(None))


def cases() -> list[Case]:
    root = unpack()
    return [
        Case(f"{name}/{folder}/{test.name}", functools.partial(check, test, action, mode))
        for name, mode in MODES.items()
        for folder, action in FOLDERS.items()
        for test in sorted((root / folder).iterdir())
        # The limits tests take minutes even without Ramet.
        if test.suffix in (".c", ".C", ".f90") and not test.name.startswith("limits-")
    ]


def library_cases(seed: int) -> list[Case]:
    """Thousands of tests, so any first few are a sample, in which the modes take turns."""
    root = unpack_folders("libstdc++-v3", LIBRARY_FOLDERS, "util")
    not_run = re.compile(rb"dg-do\s+(compile|link|preprocess)|dg-require-(namedlocale|fileio)")
    tests = sorted(root.glob(f"{LIBRARY_FOLDERS}/**/*.cc"))
    tests = [test for test in tests if not not_run.search(test.read_bytes())]
    random.Random(seed).shuffle(tests)
    support = [f"-I{root}/util", "-pthread"]
    return [
        Case(
            f"{name}/{test.relative_to(root)}",
            functools.partial(check, test, "run", [*mode, *support]),
        )
        for test, (name, mode) in zip(tests, itertools.cycle(MODES.items()))
    ]
