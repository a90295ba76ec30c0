"""Real projects' own test suites, built through their own build systems."""

import functools
import shlex
import shutil
from dataclasses import dataclass

from ..installation import debian_source
from ..process import Failure, run
from .case import STRESS, Case, Workshop


@dataclass(frozen=True)
class Project:
    """Shell commands, which run in an empty folder beside a copy of the source in ../source."""

    package: str
    build: str
    test: str


CMAKE = "cmake ../source -DCMAKE_BUILD_TYPE=None -DBUILD_SHARED_LIBS=OFF {} && make"
CTEST = "ctest --output-on-failure"
# Some of SQLite's tests expect file permissions to stop them, which they do not do to root.
SQLITE_TESTS = """[ $(id -u) != 0 ] || as_user='setpriv --bounding-set=-dac_override,-dac_read_search'
for area in alter attach bind blob cast collate conflict date delete expr fkey func index insert \\
    join json10 limit printf select subquery trigger types update upsert view where window with; do
    for test in ../source/test/$area.test ../source/test/$area[1-6].test; do
        [ ! -e $test ] || $as_user ./testfixture $test || exit
    done
done"""
PROJECTS = {
    "cjson": Project(
        "cjson", CMAKE.format("-DENABLE_CJSON_UTILS=ON -DENABLE_CUSTOM_COMPILER_FLAGS=OFF"), CTEST
    ),
    "libpng": Project(
        "libpng1.6",
        "../source/configure --disable-shared --disable-maintainer-mode && make && make pngtest pngvalid pngunknown",
        "make check TESTS='tests/pngtest-all tests/pngvalid-standard tests/pngunknown-save'",
    ),
    "pugixml": Project("pugixml", CMAKE.format("-DPUGIXML_BUILD_TESTS=ON"), CTEST),
    "sqlite": Project(
        "sqlite3",
        "../source/configure --disable-shared && make testfixture",
        SQLITE_TESTS,
    ),
}


def check(project: Project, trained: bool, shop: Workshop) -> None:
    source, build = shop.directory / "source", shop.directory / "build"
    shutil.copytree(debian_source(project.package), source, symlinks=True)
    remarks, profile = shop.directory / "remarks", shop.directory / "profile"

    def build_and_test(plugin: list[str], runtime: str = "") -> None:
        shutil.rmtree(build, ignore_errors=True)
        build.mkdir()
        remarks.write_text("")
        flags = [*shop.ramet.flags(*plugin), "-fchecking", f"-fopt-info-ipa-optimized={remarks}"]
        libraries = shop.ramet.libraries(runtime) if runtime else []
        environment = dict.fromkeys(("CFLAGS", "CXXFLAGS"), shlex.join(["-O2", *shop.extra_flags]))
        # Build systems leave LIBS out of some links, and put LDFLAGS before the objects.
        for name, driver in (("CC", shop.compiler.cc), ("CXX", shop.compiler.cxx)):
            wrapper = shop.directory / name.lower()
            line = f'exec {shlex.join([driver, *flags])} "$@" {shlex.join(libraries)}'
            wrapper.write_text(f"#!/bin/sh\n{line}\n")
            wrapper.chmod(0o755)
            environment[name] = str(wrapper)
        for step in (project.build, project.test):
            outcome = run(
                ["sh", "-c", f"({step}) 2>&1"],
                cwd=build,
                env=environment,
                timeout=4 * 3600,
                check=False,
            )
            ending = outcome.output.decode(errors="replace").splitlines()[-40:]
            if outcome.status:
                raise Failure("\n".join([f"{step} failed", *ending]))
        changes = remarks.read_text(errors="replace").count("optimized: ramet")
        shop.changed, shop.note = changes > 0, f"{changes} changes"

    if trained:
        build_and_test([f"profile-generate={profile}"], "ramet-profile")
        build_and_test([*STRESS, f"profile-use={profile}"], "ramet")
    else:
        build_and_test([*STRESS])


def cases(trained: bool) -> list[Case]:
    return [
        Case(name, functools.partial(check, project, trained)) for name, project in PROJECTS.items()
    ]
