"""Runs commands and measures what they cost."""

import os
import shlex
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]


class Failure(Exception):
    """Something went wrong that the user should be told about, without a traceback."""


@dataclass(frozen=True)
class Outcome:
    command: str
    status: int  # negative: the signal that ended it
    output: bytes
    errors: str
    seconds: float  # user and system time, children included
    peak_bytes: int

    def describe(self) -> str:
        ending = f"status {self.status}" if self.status >= 0 else signal.strsignal(-self.status)
        return f"{self.command}\nended with {ending}\n{self.errors}".rstrip()


def run(
    command: Command,
    *,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    timeout: float = 3600,
    cpu_limit: int | None = None,
    check: bool = True,
) -> Outcome:
    """`cpu_limit`, unlike `timeout`, binds each descendant too and ignores the machine's load."""
    words = [str(word) for word in command]
    limiter = ["prlimit", f"--cpu={cpu_limit}", "--core=0"] if cpu_limit else []
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        try:
            child = subprocess.Popen(
                limiter + words,
                cwd=cwd,
                env={**os.environ, **(env or {})},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=errors,
            )
        except OSError as error:
            raise Failure(f"cannot run {words[0]}: {error.strerror}") from None
        watchdog = threading.Timer(timeout, child.kill)
        watchdog.daemon = True
        watchdog.start()
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        watchdog.cancel()
        output.seek(0)
        errors.seek(0)
        outcome = Outcome(
            shlex.join(words),
            child.returncode,
            output.read(),
            errors.read().decode(errors="replace"),
            usage.ru_utime + usage.ru_stime,
            usage.ru_maxrss * 1024,
        )
    if check and outcome.status:
        raise Failure(outcome.describe())
    return outcome


def text_of(command: Command, env: Mapping[str, str] | None = None) -> str:
    return run(command, env=env).output.decode(errors="replace").strip()


def run_script(main: Callable[[], int]) -> None:
    try:
        sys.exit(main())
    except Failure as failure:
        sys.exit(f"{Path(sys.argv[0]).name}: {failure}")
    except KeyboardInterrupt:
        sys.exit(130)
