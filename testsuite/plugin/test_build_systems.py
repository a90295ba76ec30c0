"""Each example goes through a plain, a training and an optimized build."""

import shutil

import pytest
from projects import TOTAL, copy_example, environment, placed, state_temperature
from toolchain import CC, PREFIX

ENV = environment()
BOTH = {"cold": 5120000, "hot": 480000}
ALL_BYTES = sum(BOTH.values())


def cmake(tools, lto, generate="", profile="", *more, generator="Ninja"):
    tools.run(
        *("cmake", "-B", "out", "-G", generator, "-DCMAKE_BUILD_TYPE=Release"),
        f"-DCMAKE_INTERPROCEDURAL_OPTIMIZATION={lto}",
        *(f"-DRAMET_GENERATE={generate}", f"-DRAMET_PROFILE={profile}", *more),
        env=ENV,
    )
    return ["cmake", "--build", "out"], "out/inventory"


def cmake_with_make(*arguments):
    return cmake(*arguments, generator="Unix Makefiles")


def meson(tools, lto, generate="", profile=""):
    command = "configure" if (tools.directory / "out").exists() else "setup"
    options = f"-Db_lto={lto}", f"-Dramet_generate={generate}", f"-Dramet_profile={profile}"
    tools.run("meson", command, "out", *options, env=ENV)
    return ["ninja", "-C", "out"], "out/inventory"


def make(_tools, lto, generate="", profile=""):
    options = (
        f"CFLAGS=-O2 {'-flto' * lto}",
        f"RAMET_GENERATE={generate}",
        f"RAMET_PROFILE={profile}",
    )
    return ["make", f"CC={CC}", *options], "./inventory"


def autotools(tools, lto, generate="", profile=""):
    if not (tools.directory / "configure").exists():
        tools.run("autoreconf", "-i", env=ENV)
    options = (
        f"CFLAGS=-O2 {'-flto' * lto}",
        f"RAMET_GENERATE={generate}",
        f"RAMET_PROFILE={profile}",
    )
    tools.run("./configure", *options, env=ENV)
    tools.run("make", "clean")
    return ["make"], "./inventory"


def build(tools, command):
    result = tools.run(*command, env=ENV)
    assert "warning" not in (result.stdout + result.stderr).lower()


def train(tools, configure, lto):
    command, program = configure(tools, lto, "prof", "")
    build(tools, command)
    assert tools.run(program, env=ENV).stdout == TOTAL
    [profile] = (tools.directory / "prof").iterdir()
    return profile


def check_rebuilds(tools, command, program, profile):
    """Editing a file of the profile and adding one both reach the program."""
    before = (tools.directory / program).stat().st_mtime_ns
    build(tools, command)
    assert (tools.directory / program).stat().st_mtime_ns == before

    state_temperature(profile, profile, "cold")
    build(tools, command)
    assert placed(tools, program) == {"cold": ALL_BYTES}

    state_temperature(profile, profile.with_name("second"), "hot")
    build(tools, command)
    assert placed(tools, program) == {}


@pytest.mark.parametrize("lto", [False, True], ids=["units", "lto"])
@pytest.mark.parametrize("configure", [cmake, meson, make, autotools])
def test_cycle(tools, configure, lto):
    copy_example(tools, configure.__name__)
    command, program = configure(tools, lto)
    build(tools, command)
    assert tools.run(program, env=ENV).stdout == TOTAL
    assert len(tools.clones(program)) == 2
    assert "mimalloc" not in tools.run("readelf", "-d", program).stdout

    profile = train(tools, configure, lto)
    command, program = configure(tools, lto, "", "prof")
    build(tools, command)
    assert placed(tools, program) == BOTH
    check_rebuilds(tools, command, program, profile)


def test_cmake_link_only(tools):
    copy_example(tools, "cmake")
    cmake_with_make(tools, False, "", "", "-DRAMET_LINK_ONLY=ON")
    profile = train(tools, cmake_with_make, False)
    command, program = cmake_with_make(tools, False, "", "prof")
    build(tools, command)
    assert "plugin" not in (tools.directory / "out/CMakeFiles/stock.dir/flags.make").read_text()
    assert placed(tools, program) == BOTH
    check_rebuilds(tools, command, program, profile)


def test_cmake_keywords_and_a_shared_library(tools):
    tools.directory /= "a folder"
    copy_example(tools, "cmake")
    lists = tools.directory / "CMakeLists.txt"
    text = lists.read_text().replace("STATIC", "SHARED")
    for call in ("ALL GENERATE prof", "stock PROFILE prof RECORD OPTIONS growth=50"):
        lists.write_text(text.replace("ramet_optimize(stock inventory)", f"ramet_optimize({call})"))
        command, program = cmake(tools, True)
        build(tools, command)
        tools.run(program, env=ENV)
    assert placed(tools, program) == BOTH
    assert "crates.ramet" in tools.run("ramet", "report", "-o-", "out/libstock.so", env=ENV).stdout


def test_libtool_library(tools):
    copy_example(tools, "autotools")
    script = tools.directory / "configure.ac"
    script.write_text(
        script.read_text().replace("AC_PROG_CC", "AC_PROG_CC\nLT_INIT([disable-static])")
    )
    tools.write(
        "Makefile.am",
        """
        lib_LTLIBRARIES = libstock.la
        libstock_la_SOURCES = src/allocate.c src/inventory.c
        bin_PROGRAMS = inventory
        inventory_SOURCES = src/main.c
        inventory_LDADD = libstock.la
        """,
    )
    train(tools, autotools, True)
    command, program = autotools(tools, True, "", "prof")
    build(tools, command)
    assert placed(tools, program) == BOTH


STRICT_BUILDS = {
    "cmake": "cmake -B out -DCMAKE_C_FLAGS='-O2 -Werror' -DRAMET_PROFILE=other && make -C out",
    "meson": "meson setup out --werror -Dramet_profile=other && ninja -C out",
    "make": "make CC=$CC CFLAGS='-O2 -Werror' RAMET_PROFILE=other",
}


@pytest.mark.parametrize("system", STRICT_BUILDS)
def test_a_profile_that_does_not_fit_is_no_error(tools, system):
    copy_example(tools, system)
    tools.write(
        "other", "ramet-profile 1\nfunction f\ncall 1 1:1 malloc\ncontext 1 malloc cold\nend"
    )
    assert (
        "[-Wmissing-profile]"
        in tools.run("sh", "-c", f"({STRICT_BUILDS[system]}) 2>&1", env=ENV).stdout
    )


CONFIGURE = {
    "cmake": "cmake -B out",
    "meson": "meson setup out",
    "make": "make CC=$CC",
    "autotools": "test -e configure || autoreconf -i && ./configure",
}


@pytest.mark.parametrize("system", CONFIGURE)
def test_another_compiler_is_refused(tools, system):
    if tools.run(CC, "-print-file-name=plugin/ramet.so").stdout.startswith("/"):
        pytest.skip("this GCC has a Ramet of its own, which would be found")
    copy_example(tools, system)
    version = tools.run(CC, "-dumpfullversion").stdout.strip()
    other = tools.directory / "other"
    for folder in ("lib/pkgconfig", "lib/cmake", "share"):
        shutil.copytree(PREFIX / folder, other / folder)
    for file in [*other.glob("lib/pkgconfig/*"), *other.glob("lib/cmake/*/*")]:
        file.write_text(file.read_text().replace(version, "9.9.9").replace(str(PREFIX), str(other)))
    settings = {**environment(other), "CMAKE_PREFIX_PATH": str(other)}
    result = tools.run("sh", "-c", CONFIGURE[system], env=settings, check=False)
    assert result.returncode
    assert f"Ramet is not installed for GCC {version}" in " ".join(
        (result.stdout + result.stderr).split()
    )

    clang = shutil.which("clang") or shutil.which("clang-14") or pytest.skip("no Clang")
    shutil.rmtree(tools.directory / "out", ignore_errors=True)
    result = tools.run("sh", "-c", CONFIGURE[system], env={**ENV, "CC": clang}, check=False)
    assert result.returncode
    assert "Ramet is a GCC plugin, but" in result.stdout + result.stderr
