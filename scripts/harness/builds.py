"""Builds a workload in one configuration, training runs included, and remembers the result."""

import hashlib
import json
import re
import shutil
from dataclasses import asdict, dataclass
from pathlib import Path

from . import installation
from .installation import CACHE, ROOT, Compiler, Ramet
from .process import Failure, run, text_of
from .workloads import Sources, Workload, locked

CLANG_VERSION = "22"
MIMALLOC = ["-Wl,--push-state,--no-as-needed", "-lmimalloc", "-Wl,--pop-state"]
HUGE_PAGES = {"MIMALLOC_LARGE_OS_PAGES": "1"}  # how mimalloc runs wherever it is the rival
TRAINING_SEED, MEASURING_SEED = "1", "2"
SYNTAX = """\
A configuration is TOOL-LEVEL[+MODIFIER...], such as gcc-O3, clang-O3+pgo or ramet-O2+lto+growth=50.
  gcc, gcc16     plain GCC: the one CC and CXX name, or the one in GCC16_PREFIX
                 (by default where `scripts/setup --gcc 16` puts it)
  ramet, ramet16 the same GCC with Ramet
  clang          Clang 22
  hand           plain GCC on the version specialized by hand, where there is one
  +lto           link-time optimization
  +pgo           the compiler's own profile-guided optimization
  +profile       train and rebuild with Ramet's profile; links libramet and mimalloc
  +mimalloc      link mimalloc, and run it on huge pages
  +prefix=DIR    another installation of Ramet
  +-FLAG         any compiler flag
  +ARGUMENT      any plugin argument, such as stress, growth=50 or dump=plan
"""


@dataclass(frozen=True)
class Configuration:
    name: str
    tool: str
    compiler: Compiler
    ramet: Ramet | None
    flags: list[str]
    switches: set[str]

    @staticmethod
    def parse(name: str) -> "Configuration":
        head, *modifiers = name.split("+")
        if not (match := re.fullmatch(r"(gcc|ramet|clang|hand)(\d*)(-O\w+)", head)):
            raise Failure(f"bad configuration {name}\n{SYNTAX}")
        tool, version, level = match.groups()
        switches = set(modifiers) & {"lto", "pgo", "profile", "mimalloc"}
        flags = [level, *(word for word in modifiers if word.startswith("-"))]
        arguments = [word for word in modifiers if word not in switches and word not in flags]
        if "lto" in switches:
            flags += ["-flto", "-fuse-ld=lld"] if tool == "clang" else ["-flto"]

        ramet = None
        if tool == "ramet":
            prefixes = [word for word in arguments if word.startswith("prefix=")]
            ramet = installation.ramet(version)
            if prefixes:
                ramet = Ramet(Path(prefixes[-1].removeprefix("prefix=")).resolve())
            flags += ramet.flags(*(word for word in arguments if word not in prefixes))
        elif arguments or "profile" in switches:
            raise Failure(f"{name}: +{[*arguments, 'profile'][0]} needs Ramet\n{SYNTAX}")

        if tool == "clang":
            compiler = Compiler(f"clang-{CLANG_VERSION}", f"clang++-{CLANG_VERSION}")
        else:
            compiler = installation.gcc(version)
        return Configuration(name, tool, compiler, ramet, flags, switches)

    def environment(self) -> dict[str, str]:
        return HUGE_PAGES if "mimalloc" in self.switches else {}

    def digest(self) -> str:
        """Changes whenever the tools or their flags do."""
        digest = hashlib.sha256(text_of([self.compiler.cc, "--version"]).encode())
        digest.update(repr((self.flags, sorted(self.switches))).encode())
        if self.ramet:
            plugin = Path(*self.ramet.pkg_config("--variable=plugin", "ramet"))
            for path in [plugin, *sorted(self.ramet.prefix.glob("lib/*ramet*.*"))]:
                digest.update(path.read_bytes())
        return digest.hexdigest()


@dataclass(frozen=True)
class Cost:
    seconds: float  # to compile and link, without training
    link_peak_bytes: int


@dataclass(frozen=True)
class Build:
    binary: Path
    arguments: list[str]
    cost: Cost
    environment: dict[str, str]

    def command(self, *arguments: str) -> list[str]:
        return [str(self.binary), *self.arguments, *arguments]


def compile_and_link(
    compiler: Compiler, sources: Sources, flags: list[str], libraries: list[str], binary: Path
) -> Cost:
    """Compiles each file on its own, as a build system does.  Messages go to build.log."""
    objects = [f"{index}-{file.stem}.o" for index, file in enumerate(sources.files)]
    commands = [
        [compiler.driver([file]), "-w", *sources.flags, *flags, "-c", str(file), "-o", output]
        for file, output in zip(sources.files, objects, strict=True)
    ]
    linker = compiler.driver(sources.files)
    commands += [
        [linker, "-w", *flags, *objects, "-o", str(binary), *sources.libraries, *libraries]
    ]
    steps = [run(command, cwd=binary.parent) for command in commands]
    (binary.parent / "build.log").write_text("".join(f"{s.command}\n{s.errors}" for s in steps))
    return Cost(sum(step.seconds for step in steps), steps[-1].peak_bytes)


def build_in(directory: Path, sources: Sources, configuration: Configuration) -> Build:
    binary, flags = directory / "program", list(configuration.flags)
    libraries = []
    if "mimalloc" in configuration.switches:
        libraries = MIMALLOC

    def train(instrumenting: str, runtime: list[str]) -> None:
        compile_and_link(configuration.compiler, sources, [*flags, instrumenting], runtime, binary)
        run([binary, *sources.arguments, TRAINING_SEED], cwd=directory)

    if "pgo" in configuration.switches:
        train("-fprofile-generate", [])
        if configuration.tool == "clang":
            raw = sorted(directory.glob("*.profraw"))
            merge = [f"llvm-profdata-{CLANG_VERSION}", "merge", "-o", "default.profdata"]
            run([*merge, *raw], cwd=directory)
        flags.append("-fprofile-use")
    if configuration.ramet and "profile" in configuration.switches:
        train("-fplugin-arg-ramet-profile-generate", configuration.ramet.libraries("ramet-profile"))
        flags.append("-fplugin-arg-ramet-profile-use=ramet-profile")
        libraries = configuration.ramet.libraries("ramet")
    cost = compile_and_link(configuration.compiler, sources, flags, libraries, binary)
    return Build(binary, sources.arguments, cost, configuration.environment())


def cached_build(workload: Workload, configuration: Configuration, fresh: bool = False) -> Build:
    """Builds only if something changed.  Builds without Ramet are shared between checkouts."""
    sources = workload.sources()
    key = hashlib.sha256((workload.digest() + configuration.digest()).encode()).hexdigest()[:16]
    label = re.sub(r"[^\w+=.-]", "_", configuration.name)
    if configuration.ramet:
        directory = ROOT / "build-bench" / str(workload) / label
    else:
        directory = CACHE / "bench" / str(workload) / f"{label}-{key}"
    with locked(directory):
        record = directory / f"{key}.json"
        if fresh or not record.exists():
            shutil.rmtree(directory)
            directory.mkdir()
            record.write_text(json.dumps(asdict(build_in(directory, sources, configuration).cost)))
        cost = Cost(**json.loads(record.read_text()))
    return Build(directory / "program", sources.arguments, cost, configuration.environment())
