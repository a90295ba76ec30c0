"""`ramet optimize`, on projects that know nothing of Ramet."""

import json
import os
import shlex
import shutil
import signal
import subprocess
import time

import pytest
from toolchain import CC, CXX, RAMET, Toolchain

# Only a profile tells the divisor.  Whether the build is the optimized one then decides its speed, so
# that no test depends on the machine's.
LIBRARY = """
__attribute__((noinline)) static unsigned sum(unsigned count, unsigned divisor) {
    unsigned total = 0;
    for (unsigned i = 0; i < count; i++) total += i / divisor;
    return total;
}
#ifdef __cplusplus
extern "C"
#endif
unsigned work(unsigned divisor) {
    unsigned total = 0;
    for (unsigned i = 0; i < 2000; i++) total += sum(500 + i % 7, divisor);
    return total;
}
"""
MAIN = """
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#ifdef __RAMET_PROFILE_USE__
enum { is_optimized = 1 };
#else
enum { is_optimized = 0 };
#endif
#ifndef SLOW
#define SLOW !is_optimized
#endif
#ifndef EXTRA
#define EXTRA
#endif
unsigned work(unsigned divisor);
void *volatile kept;
int main(int count, char **words) {
    kept = malloc(12345);
    printf("%u\\n", work(count > 1 ? atoi(words[1]) : 1));
    while (SLOW && clock() < CLOCKS_PER_SEC / 12) {}
    EXTRA;
    return 0;
}
"""
SUM = "35642500\n"
TRAIN = "./app 7"


def build_with(*flags):
    return shlex.join([CC, "-O2", *flags, "main.c", "library.c", "-o", "app"])


@pytest.fixture
def project(tools):
    tools.write("main.c", MAIN)
    tools.write("library.c", LIBRARY)
    return tools


def optimize(tools, build, train=TRAIN, *options, check=True, env=None):
    command = [RAMET, "optimize", "--build", build, "--train", train, "--runs=2", *options]
    return tools.run(*command, check=check, env={"CC": CC, "CXX": CXX, **(env or {})})


def result_of(tools, build, train=TRAIN, *options):
    return json.loads(optimize(tools, build, train, "--json", *options).stdout)


def bytes_of(tools, *names):
    return [(tools.directory / name).read_bytes() for name in names]


def needs_mimalloc(tools, module):
    return "libmimalloc" in tools.run("readelf", "-d", module).stdout


def test_make_and_a_replay(tmp_path):
    """With an archive, a generator, a response file, ccache, and a clean that removes everything."""
    tools = Toolchain(tmp_path / 'it\'s a "project" $HOME')
    tools.write("main.c", MAIN)
    tools.write("generator.c", "#include <stdio.h>\nint main(void) { puts(TEXT); }")
    tools.write("the library.c", LIBRARY)
    tools.write("options", "-O2 -g -c 'the library.c' -o library.o")
    tools.write(
        "Makefile",
        """
        FLAGS = -Wall -Werror -g '-ffile-prefix-map=$(subst ','\\'',$(CURDIR))=.'
        app: main.c libwork.a generated.h
        \tccache $(CC) $(FLAGS) -O2 -include generated.h -c main.c
        \t$(CC) $(FLAGS) main.o -L. -lwork -o app
        libwork.a:
        \tccache $(CC) $(FLAGS) @options && ar rcD $@ library.o
        generated.h:
        \t$(CC) '-DTEXT="#define EXTRA"' generator.c -o generator && ./generator >$@
        clean:
        \trm -rf app generat{or,ed.h} *.[oa] ramet-results
        SHELL = bash
        """,
    )
    build, env = "make clean && make -j2", {"CC": CC, "CCACHE_DIR": str(tmp_path / "cache")}
    finished = optimize(tools, build, env=env)
    assert "It is in place" in finished.stdout
    assert "[3/5] Training" in finished.stderr
    assert tools.run("./app", "7").stdout == SUM
    assert tools.clones("app")
    assert needs_mimalloc(tools, "app")
    assert "sum" in (tools.directory / "ramet-results/report.html").read_text()
    assert not list((tools.directory / "ramet-results").rglob("generator*.gcda"))
    assert not list(tmp_path.glob("cache/*/*/*R"))
    [program] = bytes_of(tools, "app")
    assert b"i / divisor" not in program
    assert b"ramet-record" not in program
    assert tools.run("make", "-q", env=env).returncode == 0

    built = bytes_of(tools, "app", "libwork.a")
    tools.run(RAMET, "optimize", "--replay", "--build", build, env=env)
    assert bytes_of(tools, "app", "libwork.a") == built
    elsewhere = Toolchain(shutil.copytree(tools.directory, tmp_path / "elsewhere"))
    elsewhere.run(RAMET, "optimize", "--replay", "--build", build, env=env)
    assert bytes_of(elsewhere, "app") == [program]


def test_cmake_that_was_configured_before(project):
    project.write(
        "CMakeLists.txt",
        """
        cmake_minimum_required(VERSION 3.20)
        project(app C)
        add_library(work SHARED library.c)
        add_executable(app main.c)
        target_link_libraries(app work)
        """,
    )
    project.run("cmake", "-B", "out", "-G", "Ninja", env={"CC": CC})
    result = result_of(project, "cmake --build out --clean-first", "out/app 7")
    assert result["kept"] == "optimized"
    assert any(note.startswith("Given -O2") for note in result["notes"])
    assert project.clones("out/libwork.so")
    assert needs_mimalloc(project, "out/app")
    assert " T ramet_malloc" in project.run("nm", "out/app").stdout
    assert "no work to do" in project.run("ninja", "-C", "out").stdout


def test_meson_outside_the_project(project, tmp_path_factory):
    project.write(
        "meson.build",
        """
        project('app', 'c', default_options: ['buildtype=release'])
        assert(not meson.get_compiler('c').has_function('mi_malloc'))
        executable('app', 'main.c', link_with: static_library('work', 'library.c'))
        """,
    )
    out = tmp_path_factory.mktemp("elsewhere") / "out"
    build = f"rm -rf {out} && meson setup {out} && ninja -C {out}"
    assert result_of(project, build, f"{out}/app 7")["speedup"] > 2
    assert project.clones(out / "app")


def test_libtool_with_a_cxx_library(project):
    project.write("library.cc", LIBRARY)
    project.write(
        "configure.ac",
        """
        AC_INIT([app], [1])
        AM_INIT_AUTOMAKE([foreign no-dependencies])
        AC_PROG_CXX
        LT_INIT([disable-static])
        AC_OUTPUT([Makefile])
        """,
    )
    project.write(
        "Makefile.am",
        """
        lib_LTLIBRARIES = libwork.la
        libwork_la_SOURCES = library.cc
        bin_PROGRAMS = app
        app_SOURCES = main.c
        app_LDADD = libwork.la
        """,
    )
    project.run("sh", "-c", "autoreconf -i && ./configure", env={"CC": CC, "CXX": CXX})
    # Libtool 2.4.7 loses the directory of each `-L DIR` in the specs of conda-forge's GCC.
    project.run("sed", "-Ei", '/^postdeps=/s/( -L)+"$/"/', "libtool")
    assert result_of(project, "make clean all")["kept"] == "optimized"
    assert project.clones(".libs/libwork.so")
    assert project.run("./app", "7").stdout == SUM


def test_probes_see_the_plain_compiler(project):
    project.write("try.c", "void *mi_malloc(long);\nint main(void) { return !mi_malloc(1); }")
    project.write("warns.c", "int main(void) { int unused; }")
    project.write("configure", f"#!/bin/sh\n! {CC} -O2 try.c -o try").chmod(0o755)
    probes = f"./configure && ! {CC} -xc - <try.c && ! {CC} -O2 -Wall -Werror -c warns.c"
    assert result_of(project, f"{probes} && {build_with()}")["kept"] == "optimized"


def test_a_precompiled_header_and_a_link_of_one_archive(project):
    project.write("all.h", "#include <stdio.h>")
    build = f"""set -e; {CC} -O2 all.h; {CC} -O2 -Winvalid-pch -Werror -include all.h -c main.c library.c
        ar rc all.a main.o library.o; {CC} -Wl,--whole-archive,all.a,--no-whole-archive -o app"""
    assert result_of(project, build)["notes"] == [
        "Needs the shared library of mimalloc when optimized: app."
    ]
    assert project.clones("app")


def test_a_new_warning_does_not_fail_the_build(project):
    project.write("new.h", "#ifdef __RAMET_PROFILE_USE__\n#warning new\n#endif")
    assert result_of(project, build_with("-Werror", "-include", "new.h"))["kept"] == "optimized"


@pytest.mark.parametrize("link", ["own.c", "-L. -lown -Wl,-rpath,."])
def test_an_allocator_of_its_own_stays(project, link):
    project.write(
        "own.c",
        """
        #include <unistd.h>
        static char pool[1 << 24], *next = pool;
        static void *take(size_t size) { return (next += size + 16 & -16) - (size + 16 & -16); }
        void *malloc(size_t size) {
            if (size == 12345) write(1, "own\\n", 4);
            return take(size);
        }
        void *calloc(size_t count, size_t size) { return take(count * size); }
        void *realloc(void *old, size_t size) {
            return __builtin_memmove(take(size), old, old ? size : 0);
        }
        void free(void *block) {}
        """,
    )
    project.run(CC, "-shared", "-fPIC", "own.c", "-o", "libown.so")
    result = result_of(project, f"{build_with()} {link}")
    assert (result["kept"], result["output"]) == ("optimized", "same")
    assert "Left with its own allocator: app." in result["notes"]
    assert not needs_mimalloc(project, "app")
    assert "own" in project.run("./app").stdout


def test_a_build_that_lto_breaks(project):
    build = f"{CC} -O2 -c main.c library.c && objdump -d library.o | grep -q ret && {CC} *.o -o app"
    result = result_of(project, build)
    assert any(note.startswith("LTO is off") for note in result["notes"])
    built = bytes_of(project, "app", "library.o")
    assert b"i / divisor" not in built[1]
    project.run(RAMET, "optimize", "--replay", "--build", build)
    assert bytes_of(project, "app", "library.o") == built
    project.run(RAMET, "optimize", "--replay", "--build", "find . -name '*.gcda' -delete")
    assert len(list(project.directory.rglob("*.gcda"))) == 2


def test_explain(project):
    result = result_of(project, build_with(), TRAIN, "--explain", "--measure=./app 9; exit 3")
    assert list(result["builds"]) == ["original", "lto", "pgo", "allocator", "optimized"]
    lto, pgo, allocator, ramet = result["gains"].values()
    assert lto * pgo * allocator * ramet == pytest.approx(result["speedup"], rel=0.001)
    assert ramet > 2
    for build in result["builds"].values():
        assert build["ending"] == "exit status 3"
        assert build["cpu_seconds"]["least"] == pytest.approx(
            min(build["cpu_seconds"]["runs"]), abs=1e-5
        )
        assert build["peak_memory_bytes"] > build["size_bytes"] > 0


def test_a_slower_build_gives_way(project):
    build = build_with("-DSLOW=is_optimized")
    project.run("sh", "-c", build)
    original = bytes_of(project, "app")
    assert "The original is in place" in optimize(project, build).stdout
    assert bytes_of(project, "app") == original


NOW = "struct timespec now; timespec_get(&now, TIME_UTC)"


@pytest.mark.parametrize(
    ("extra", "changed"),
    [
        ('printf("%d", is_optimized)', "standard output"),
        ("if (is_optimized) abort()", "the exit status"),
        ('fprintf(fopen("a result", "w"), "%d", is_optimized)', "a result"),
        (f'{NOW}; fprintf(stderr, "%d in %ld ns", is_optimized, now.tv_nsec)', "standard error"),
        (f'{NOW}; printf("7 in %ld ns", now.tv_nsec)', None),
    ],
)
def test_output_is_compared(project, extra, changed):
    build = build_with(f"-DEXTRA={extra}")
    project.run("sh", "-c", build)
    original = bytes_of(project, "app")
    finished = optimize(project, build, TRAIN, "--json", check=False)
    result = json.loads(finished.stdout)
    assert result.get("changed") == changed
    assert (finished.returncode, bytes_of(project, "app") == original) == (bool(changed),) * 2
    if changed:
        assert "BEHAVES DIFFERENTLY" in finished.stderr
    else:
        assert (result["output"], result["varying"]) == ("varies", ["standard output"])


@pytest.mark.parametrize(
    ("build", "train", "cause", "log"),
    [
        (
            "echo broken; exit 2",
            TRAIN,
            "original build failed with exit status 2",
            "build-original",
        ),
        ("true", TRAIN, "no compiler was intercepted", "build-original"),
        ("./clang -c main.c", TRAIN, "/clang is not GCC", "build-original"),
        (build_with(), "./app; false", "training command failed", "first-run"),
        (build_with(), "! nm app | grep -q gcov", "training command failed", "training"),
        (build_with(), "true", "ran nothing instrumented", "training"),
    ],
)
def test_a_failure_names_its_cause_and_log(project, build, train, cause, log):
    project.run("sh", "-c", build_with())
    shutil.copy(shutil.which("true"), project.directory / "clang")
    before = bytes_of(project, "app", "main.c")
    finished = optimize(project, build, train, check=False)
    assert (finished.returncode, cause in finished.stderr) == (1, True), finished.stderr
    assert f"ramet-results/logs/{log}.log" in finished.stderr
    assert (project.directory / f"ramet-results/logs/{log}.log").exists()
    assert bytes_of(project, "app", "main.c") == before


def test_interruption(project):
    """The second build is stopped half way, after the user has edited a file that the first made."""
    scratch = project.directory / "scratch"
    scratch.mkdir()
    project.write("ramet-results/profile/settings", "ramet-optimize 1\n")
    build = f"""
        if [ -e app ]; then rm app; echo mine >notes; echo $$ >waiting; exec sleep 300; fi
        echo generated >notes; {build_with()}; cp app app.original
    """
    command = [RAMET, "optimize", "--build", build, "--train", TRAIN]
    environment = {**os.environ, "TMPDIR": str(scratch)}
    with subprocess.Popen(
        command, cwd=project.directory, env=environment, stderr=subprocess.PIPE, text=True
    ) as process:
        waiting = project.directory / "waiting"
        while not (waiting.exists() and waiting.read_text()) and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(signal.SIGINT)
        messages = process.communicate()[1]
    assert process.returncode == -signal.SIGINT
    assert "training build was interrupted; its log is ramet-results/logs/" in messages
    assert bytes_of(project, "app", "notes") == [*bytes_of(project, "app.original"), b"mine\n"]
    assert (project.directory / "ramet-results/profile/settings").exists()
    assert not os.path.exists(f"/proc/{int(waiting.read_text())}")
    assert not list(scratch.iterdir())


def test_bad_command_lines(project):
    project.write("notes/mine", "")
    for arguments, (status, message) in {
        ("--train=a",): (2, "--build is missing"),
        ("--build", "make", "all", "--train=a"): (2, "unexpected 'all'"),
        ("--build=a", "--train=a", "--runs=1"): (2, "--runs takes a number"),
        ("--build=a", "--train=a", "--directory=."): (1, "a directory of their own"),
        ("--build=a", "--train=a", "--directory=notes"): (1, "holds other files, such as mine"),
        ("--build=a", "--replay"): (1, "holds no profiles"),
    }.items():
        finished = project.run(RAMET, "optimize", *arguments, check=False)
        assert (finished.returncode, message in finished.stderr) == (status, True), finished.stderr
