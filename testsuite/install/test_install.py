"""Installs the committed tree in each way that docs/install.md gives, and uses the result.

Each way builds Ramet again, so these run only on request: scripts/test install.
"""

import os
import shutil

import pytest
from harness import installation
from harness.process import Failure
from manual import run_page
from projects import copy_example, environment, placed
from toolchain import CC, ROOT, Toolchain

URL = ROOT.as_uri()
BOTH = {"cold": 5120000, "hot": 480000}


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """Holds .local, the package and the archive that the manual makes.  The clone is gone."""
    home = tmp_path_factory.mktemp("home")
    Toolchain(home).run("git", "clone", URL, "ramet")
    clone = Toolchain(home / "ramet")
    env = {"HOME": str(home), "LD_LIBRARY_PATH": ""}
    run_page(clone, clone.directory / "docs" / "install.md", env)
    [archive] = clone.directory.glob("build/meson-dist/ramet-*.tar.xz")
    shutil.move(archive, home)
    shutil.rmtree(clone.directory)
    return home


def check_cycle(tools, env, compiler=CC):
    copy_example(tools, "make")
    shutil.rmtree(tools.directory / "prof", ignore_errors=True)
    tools.run("make", f"CC={compiler}", "RAMET_GENERATE=prof", env=env)
    tools.run("./inventory", env=env)
    tools.run("make", f"CC={compiler}", "RAMET_PROFILE=prof", "RAMET_RECORD=1", env=env)
    assert placed(tools, "./inventory") == BOTH
    assert (
        "crates.ramet" in tools.run("ramet", "report", "-o-", "inventory", "prof", env=env).stdout
    )


def test_from_a_git_url(tools, home):
    check_cycle(tools, environment(home / ".local"))


def test_from_the_archive_beside_another_gcc(tools, home):
    try:
        other, options = (
            installation.gcc("16"),
            [f"-Dlibiberty_dirs={installation.CACHE}/gcc-16/lib"],
        )
    except Failure:  # it then replaces the first installation
        other, options = installation.gcc(), []
    prefix = home / ".local"
    tools.run("tar", "-xf", *home.glob("ramet-*.tar.xz"))
    [source] = tools.directory.glob("ramet-*")
    compilers = {"CC": other.cc, "CXX": other.cxx}
    tools.run(
        "meson",
        "setup",
        source / "build",
        source,
        f"--prefix={prefix}",
        "--libdir=lib",
        *options,
        env=compilers,
    )
    tools.run("meson", "install", "-C", source / "build")
    shutil.rmtree(source)

    for number, compiler in enumerate({CC, other.cc}):
        project = Toolchain(tools.directory / str(number))
        env = {**environment(prefix), "CC": compiler}
        check_cycle(project, env, compiler)
        for system, command in {
            "cmake": "cmake -B cmake-out -DCMAKE_BUILD_TYPE=Release && cmake --build cmake-out",
            "meson": "meson setup meson-out && ninja -C meson-out",
        }.items():
            copy_example(project, system)
            project.run("sh", "-c", command, env=env)
            assert project.clones(f"{system}-out/inventory")


def test_the_debian_package(tools, home):
    [package] = home.glob("ramet_*.deb")
    gcc = "gcc-" + tools.run("gcc", "-dumpversion").stdout.strip()
    version = tools.run("dpkg-query", "-W", "-f", "${Version}", gcc).stdout
    assert f"{gcc} (= {version})" in tools.run("dpkg-deb", "-f", package, "Depends").stdout

    # A test must leave the system alone, so the paths in the package are led to where it is unpacked.
    root = tools.directory / "root"
    tools.run("dpkg-deb", "-x", package, root)
    plugins = tools.run("gcc", "-print-file-name=plugin").stdout.strip()
    assert (root / os.path.relpath(plugins, "/") / "ramet.so").exists()
    [modules] = root.glob("usr/lib/*/pkgconfig")
    for module in modules.iterdir():
        module.write_text(module.read_text().replace("=/usr", f"={root}/usr"))
    check_cycle(tools, {**environment(root / "usr"), "PKG_CONFIG_PATH": str(modules)}, "gcc")


def test_as_a_meson_subproject(tools):
    copy_example(tools, "meson")
    wrap = (ROOT / "docs" / "build-systems.md").read_text().split("```ini\n")[1].split("```")[0]
    tools.write("subprojects/ramet.wrap", wrap.replace("file:///path/to/ramet", URL))
    env = {"LD_LIBRARY_PATH": "", "PKG_CONFIG_PATH": ""}

    def build(*options):
        tools.run("meson", "configure", "out", *options, env=env)
        tools.run("ninja", "-C", "out", "inventory", env=env)

    tools.run(
        "meson", "setup", "out", "--force-fallback-for=ramet,ramet-profile", "-Db_lto=true", env=env
    )
    build("-Dramet_options=growth=50")
    assert len(tools.clones("out/inventory")) == 2
    build("-Dramet_generate=prof")
    tools.run("out/inventory", env=env)
    build("-Dramet_generate=", "-Dramet_profile=prof")
    assert placed(tools, "out/inventory") == BOTH
