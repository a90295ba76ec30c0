"""Compiles and runs programs against an installed Ramet, inside one scratch directory."""

import os
import subprocess
import textwrap
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TESTSUITE = ROOT / "testsuite"
PREFIX = Path(os.environ.get("RAMET_PREFIX", ROOT / "build" / "prefix"))
CC = os.environ.get("CC", "gcc")
CXX = os.environ.get("CXX", "g++")
RAMET = PREFIX / "bin" / "ramet"
STRESS = ("stress", "check")


def pkg_config(*query):
    environment = {**os.environ, "PKG_CONFIG_PATH": str(PREFIX / "lib" / "pkgconfig")}
    return subprocess.check_output(["pkg-config", *query], env=environment, text=True).split()


def plugin(*arguments):
    """The flags that load the plugin with these arguments."""
    return [*pkg_config("--cflags", "ramet"), *(f"-fplugin-arg-ramet-{a}" for a in arguments)]


class Toolchain:
    def __init__(self, directory):
        self.directory = directory

    def write(self, name, text):
        path = self.directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"))
        return path

    def run(self, *command, check=True, env=None):
        environment = {**os.environ, "LD_LIBRARY_PATH": str(PREFIX / "lib"), **(env or {})}
        result = subprocess.run(
            [str(word) for word in command],
            cwd=self.directory,
            env=environment,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=600,
            check=False,
        )
        if check:
            assert result.returncode == 0, f"{result.args}: {result.returncode}\n{result.stderr}"
        return result

    def compile(self, *arguments, check=True):
        """Runs the C++ driver if a C++ source is named, and otherwise the C driver."""
        is_cxx = any(str(word).endswith((".cc", ".cpp")) for word in arguments)
        return self.run(CXX if is_cxx else CC, *arguments, check=check)

    def clones(self, binary):
        symbols = self.run("nm", binary).stdout.split()
        return [symbol for symbol in symbols if ".ramet." in symbol]
