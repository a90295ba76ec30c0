"""Where the compilers are, and the Ramet that was built for each."""

import functools
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from .process import Command, Failure, text_of

ROOT = Path(__file__).resolve().parents[2]
TESTSUITE = ROOT / "testsuite"
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "ramet"
CXX_SUFFIXES = (".cc", ".cpp", ".cxx", ".C")


@dataclass(frozen=True)
class Compiler:
    cc: str
    cxx: str

    def driver(self, arguments: Command) -> str:
        """The C++ driver if a C++ source is named, and otherwise the C driver."""
        return self.cxx if any(str(word).endswith(CXX_SUFFIXES) for word in arguments) else self.cc


@dataclass(frozen=True)
class Ramet:
    prefix: Path

    def pkg_config(self, *query: str) -> list[str]:
        return _pkg_config(self.prefix, query).split()

    def flags(self, *arguments: str) -> list[str]:
        """The flags that load the plugin with these arguments."""
        loading = self.pkg_config("--cflags", "ramet")
        return [*loading, *(f"-fplugin-arg-ramet-{argument}" for argument in arguments)]

    def libraries(self, module: str) -> list[str]:
        return [*self.pkg_config("--libs", module), f"-Wl,-rpath,{self.prefix / 'lib'}"]


@functools.cache
def _pkg_config(prefix: Path, query: tuple[str, ...]) -> str:
    if not (prefix / "lib" / "pkgconfig" / "ramet.pc").exists():
        raise Failure(f"Ramet is not installed in {prefix}; scripts/setup installs it")
    return text_of(["pkg-config", *query], {"PKG_CONFIG_PATH": str(prefix / "lib" / "pkgconfig")})


def gcc(version: str = "") -> Compiler:
    """The GCC that CC and CXX name, or the one that `scripts/setup --gcc VERSION` installs."""
    if not version:
        return Compiler(os.environ.get("CC", "gcc"), os.environ.get("CXX", "g++"))
    directory = Path(os.environ.get(f"GCC{version}_PREFIX", CACHE / f"gcc-{version}")) / "bin"
    if not (directory / "g++").exists():
        raise Failure(f"GCC {version} is not in {directory}; run scripts/setup --gcc {version}")
    return Compiler(str(directory / "gcc"), str(directory / "g++"))


def ramet(version: str = "") -> Ramet:
    """The installation that goes with gcc(version)."""
    if version:
        return Ramet(ROOT / f"build-gcc{version}" / "prefix")
    return Ramet(Path(os.environ.get("RAMET_PREFIX", ROOT / "build" / "prefix")).resolve())


def set_up(*options: str) -> None:
    """Brings this tree's installation up to date, unless RAMET_PREFIX names another."""
    if "RAMET_PREFIX" not in os.environ and subprocess.call([ROOT / "scripts/setup", *options]):
        raise Failure("could not build Ramet")


def debian_source(package: str) -> Path:
    return Path(text_of([ROOT / "scripts" / "debian-source", package]))


def clones(binary: Path) -> list[str]:
    return [symbol for symbol in text_of(["nm", binary]).split() if ".ramet." in symbol]


def text_size(binary: Path) -> int:
    """The bytes of machine code."""
    sections = (line.split() for line in text_of(["size", "-A", binary]).splitlines())
    return sum(int(words[1]) for words in sections if words and words[0].startswith(".text"))
