"""One case of a campaign, and the steps that most cases share."""

import random
import re
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..installation import Compiler, Ramet
from ..process import Command, Failure, Outcome, run

STRESS = ("stress", "check")
TESTING = (*STRESS, "growth=unlimited")
RUN_SECONDS = 60
OBSERVED = re.compile(r"(?<= )(?!calls=)(\S+)=(\S+)")


class Skip(Exception):
    """The case says nothing about Ramet, usually because it also fails without it."""


def falsify(profile: str) -> str:
    """Changes a third of the observed values, so that guesses fail at the first test or a later one."""
    chance = random.Random(0)
    addresses = sorted(set(re.findall(r"=(&\S+)", profile)))

    def replace(seen: re.Match[str]) -> str:
        subject, value = seen.groups()
        if chance.random() < 1 / 3:
            if value.lstrip("-").isdigit():
                value = str(int(value) ^ chance.choice([1, 2, 4]))
            else:
                value = chance.choice([*addresses, "null"])
        return f"{subject}={value}"

    return re.sub(r"(?m)^\s*values .*", lambda line: OBSERVED.sub(replace, line[0]), profile)


@dataclass
class Workshop:
    """A scratch directory and the tools under test.  A fault is reported by raising Failure."""

    directory: Path
    compiler: Compiler
    ramet: Ramet
    extra_flags: list[str] = field(default_factory=list)
    misleads: bool = False  # whether to falsify each profile before it is used
    keeps_defaults: bool = False  # whether to drop the plugin arguments that are for testing
    compile_seconds: int = 120
    changed: bool = False  # whether Ramet has reported a change to the program
    guesses: int = 0  # the places where the last build tests a value that it has guessed
    warns: bool = False  # whether to compile without -w
    warnings: int = 0  # how many were compared
    note: str = ""  # a measurement to show beside the verdict

    def compile(
        self, arguments: Command, plugin: Sequence[str] | None, driver: str = ""
    ) -> Outcome:
        """`plugin` holds the plugin's arguments, or is None for plain GCC."""
        command = [driver or self.compiler.driver(arguments), *["-w"] * (not self.warns)]
        if plugin is not None:
            plugin = [word for word in plugin if not (self.keeps_defaults and word in TESTING)]
            command += [*self.ramet.flags(*plugin), "-fopt-info-ipa-optimized"]
        outcome = run(
            [*command, *arguments, *self.extra_flags],
            cwd=self.directory,
            cpu_limit=self.compile_seconds,
            check=False,
        )
        lines = outcome.errors.splitlines()
        self.changed |= any("optimized: ramet" in line for line in lines)
        if plugin is not None:
            self.guesses = sum(": speculated that " in line for line in lines)
        if outcome.status:
            errors = [line for line in lines if "optimized: " not in line]
            raise Failure("\n".join([*errors, "", outcome.command]))
        return outcome

    def execute(self, *command: str, seconds: int = RUN_SECONDS) -> bytes:
        return run(command, cwd=self.directory, cpu_limit=seconds, timeout=600).output

    def train_gcc(self, arguments: Command, *inputs: str) -> list[str]:
        """Gathers GCC's own profile for ./program, and returns the flags that use it."""
        for stale in self.directory.glob("*.gcda"):
            stale.unlink()
        self.compile([*arguments, "-o", "program", "-fprofile-generate"], None)
        self.execute("./program", *inputs)
        return ["-fprofile-use"]

    def train(self, arguments: Command, plugin: Sequence[str], *inputs: str) -> None:
        """Builds ./program with a profile that it gathers on the inputs."""
        shutil.rmtree(self.directory / "ramet-profile", ignore_errors=True)
        arguments = [*arguments, "-o", "program"]
        profiler = self.ramet.libraries("ramet-profile")
        self.compile([*arguments, *profiler], [*plugin, "profile-generate"])
        self.execute("env", "RAMET_SAMPLE_BYTES=1", "./program", *inputs)
        for path in self.directory.glob("ramet-profile/*") if self.misleads else []:
            path.write_text(falsify(path.read_text()))
        self.changed = False
        runtime = self.ramet.libraries("ramet")
        self.compile([*arguments, *runtime], [*plugin, "profile-use=ramet-profile", "dump=plan"])


@dataclass(frozen=True)
class Case:
    name: str
    check: Callable[[Workshop], None]


def unless_gcc_fails_too(with_ramet: Callable[[], object], plain: Callable[[], object]) -> None:
    """Nearly every case passes, so the baseline is built only for those that do not."""
    try:
        with_ramet()
    except Failure as fault:
        try:
            plain()
        except Failure:
            raise Skip from None
        raise fault from None
