"""ccache, distcc and parallel LTO, each the real thing."""

import os
import socket
import subprocess
import time

import pytest
from heap import INCLUDE
from projects import OBJECTS, SOURCES, copy_example, placed, state_temperature
from toolchain import CC, RAMET, pkg_config, plugin


@pytest.fixture
def profile(tools):
    copy_example(tools, "make")
    libraries = pkg_config("--libs", "ramet-profile")
    tools.compile("-O2", *plugin("profile-generate=prof"), *SOURCES, *libraries)
    tools.run("./a.out")
    [file] = (tools.directory / "prof").iterdir()
    return file


@pytest.mark.parametrize("mode", ["CCACHE_DIRECT", "CCACHE_NODIRECT", "CCACHE_DEPEND"])
@pytest.mark.parametrize("is_directory", [False, True], ids=["file", "directory"])
def test_ccache_sees_the_profile(tools, profile, mode, is_directory):
    # ccache distrusts files that are this new, which would hide a stale hit.
    sloppiness = "include_file_mtime,include_file_ctime"
    env = {"CCACHE_DIR": str(tools.directory / "cache"), "CCACHE_SLOPPINESS": sloppiness, mode: "1"}
    path = profile.parent if is_directory else profile
    flags = ["-O2", "-MD", "-c", *plugin(f"profile-use={path}", "record"), SOURCES[1]]

    def compile_both_ways():
        tools.run("ccache", CC, *flags, env=env)
        tools.compile(*flags, "-o", "fresh.o")
        cached = (tools.directory / "inventory.o").read_bytes()
        assert cached == (tools.directory / "fresh.o").read_bytes()
        return cached

    original = profile.read_text()
    seen = [compile_both_ways()]
    state_temperature(profile, profile, "cold")
    seen.append(compile_both_ways())
    state_temperature(profile, profile.with_name("second") if is_directory else profile, "hot")
    seen.append(compile_both_ways())
    assert seen[0] != seen[1] != seen[2]

    profile.with_name("second").unlink(missing_ok=True)
    profile.write_text(original)
    compile_both_ways()
    statistics = dict(
        map(str.split, tools.run("ccache", "--print-stats", env=env).stdout.splitlines())
    )
    hits = int(statistics["direct_cache_hit"]) + int(statistics["preprocessed_cache_hit"])
    assert hits == (0 if is_directory and mode == "CCACHE_DEPEND" else 1)


@pytest.fixture
def distcc(tools):
    """The environment for a client of a private server, with no falling back to local jobs."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    server = subprocess.Popen(
        [
            *("distccd", "--daemon", "--no-detach", "--jobs=1", "--log-stderr"),
            *("--listen=127.0.0.1", "--allow=127.0.0.1", f"--port={port}"),
        ],
        env={**os.environ, "TMPDIR": "/tmp"},
        stderr=subprocess.DEVNULL,
    )
    try:
        for _ in range(100):
            with socket.socket() as client:
                if client.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.1)
        yield {
            "DISTCC_HOSTS": f"127.0.0.1:{port}",
            "DISTCC_FALLBACK": "0",
            "DISTCC_DIR": str(tools.directory),
        }
    finally:
        server.terminate()
        server.wait()


@pytest.mark.skipif(CC != "gcc", reason="distccd runs only the system's compilers")
def test_distcc_compiles_and_the_link_optimizes(tools, distcc):
    copy_example(tools, "make")
    for source in SOURCES:
        tools.run("distcc", CC, "-O2", "-flto", INCLUDE, "-c", source, env=distcc)
    tools.compile(
        *plugin("profile-generate=prof"), *OBJECTS, *pkg_config("--libs", "ramet-profile")
    )
    tools.run("./a.out")
    tools.compile(*plugin("profile-use=prof"), *OBJECTS, *pkg_config("--libs", "ramet"))
    assert set(placed(tools, "./a.out")) == {"cold", "hot"}
    assert sum("crates" in clone for clone in tools.clones("a.out")) == 2

    # The server refuses plugins, and by default the client then does the job itself.
    command = ["distcc", CC, "-O2", *plugin(), "-c", SOURCES[1]]
    assert "locally" in tools.run(*command, env={**distcc, "DISTCC_FALLBACK": "1"}).stderr
    assert len(tools.clones("inventory.o")) == 2


def test_parallel_lto_keeps_one_record(tools, profile):
    flags = ["-O2", "-flto=2", "-flto-partition=max", *plugin(f"profile-use={profile}", "record")]
    assert not tools.compile(*flags, *SOURCES, *pkg_config("--libs", "ramet")).stderr
    assert set(placed(tools, "./a.out")) == {"cold", "hot"}
    assert (tools.directory / "a.out").read_bytes().count(b"crates.ramet.0\0packing") == 1
    tools.run(RAMET, "report", "a.out", profile)
