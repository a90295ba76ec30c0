"""libramet: where hinted blocks go, and when it leaves them to the program's allocator."""

from pathlib import Path

import pytest
from heap import INCLUDE, PRELUDE, RUNTIME, STRESS
from toolchain import PREFIX, TESTSUITE, pkg_config

ALONE = [f"-L{PREFIX / 'lib'}", "-lramet"]
STATISTICS = {"RAMET_STATS": "1"}

# Prints how many hot blocks share a page with a cold or a plain one.
INTERLEAVED = """
int main(void) {
    enum { COUNT = 500 };
    static char *hot[COUNT], *other[2 * COUNT];
    void *(*volatile plain)(size_t) = malloc;
    for (int i = 0; i < COUNT; i++) {
        hot[i] = (char *)ramet_malloc(32, RAMET_HOT);
        other[2 * i] = (char *)ramet_malloc(32, RAMET_COLD);
        other[2 * i + 1] = (char *)plain(32);
    }
    int mixed = 0;
    for (int i = 0; i < COUNT; i++)
        for (int j = 0; j < 2 * COUNT; j++)
            mixed += (size_t)hot[i] / 4096 == (size_t)other[j] / 4096;
    for (int i = 0; i < COUNT; i++)
        free(realloc(hot[i], 100)), free(other[2 * i]), free(other[2 * i + 1]);
    puts(mixed ? "mixed" : "apart");
}
"""


def build(tools, source, *flags, name="program.c"):
    tools.compile("-O2", "-w", INCLUDE, tools.write(name, PRELUDE + source), *flags)


def libraries():
    return pkg_config("--libs", "ramet")


@pytest.mark.parametrize("flags", ["", "-fno-pie -no-pie", "-flto -Wl,--as-needed,--gc-sections"])
def test_temperatures_get_pages_of_their_own(tools, flags):
    build(tools, INTERLEAVED, *flags.split(), *libraries())
    quiet = tools.run("./a.out")
    assert (quiet.stdout, quiet.stderr) == ("apart\n", "")
    counted = tools.run("./a.out", env=STATISTICS)
    assert counted.stdout == "apart\n"
    assert [" ".join(line.split()) for line in counted.stderr.splitlines()] == [
        "ramet: hints are in effect",
        "ramet: cold 16000 bytes in 500 allocations, 16000 bytes placed apart",
        "ramet: neither 0 bytes in 0 allocations, 0 bytes placed apart",
        "ramet: hot 16000 bytes in 500 allocations, 16000 bytes placed apart",
    ]
    assert tools.run("prlimit", "--as=200000000", "./a.out").stdout


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ([], "mimalloc is not linked"),
        (["-static"], "mimalloc is not linked"),
        (["-fsanitize=address", "-Wl,--no-as-needed", "-lmimalloc"], "is not mimalloc's"),
    ],
)
def test_another_allocator_gets_the_blocks(tools, flags, cause):
    build(tools, INTERLEAVED, *ALONE, *flags)
    result = tools.run("./a.out", env=STATISTICS)
    assert result.stdout == "mixed\n"
    assert "hints are not in effect" in result.stderr
    assert cause in result.stderr


def test_the_programs_own_malloc_is_not_bypassed_even_if_it_calls_mimalloc(tools):
    source = """
        #include <mimalloc.h>
        volatile int calls;
        void *malloc(size_t size) { calls++; return mi_malloc(size); }
        int main(void) { int before = calls; free(ramet_malloc(8, RAMET_HOT)); return calls != before + 1; }
    """
    build(tools, source, *libraries())
    tools.run("./a.out")


def test_the_programs_own_operator_new_is_not_bypassed(tools):
    source = """
        volatile int calls;
        void *operator new(size_t size) { calls++; return malloc(size); }
        int main() { int before = calls; keep(operator new(8, __hot_cold_t{1})); return calls != before + 1; }
    """
    build(tools, source, *libraries(), name="program.cc")
    assert "own operator new" in tools.run("./a.out", env=STATISTICS).stderr


@pytest.mark.parametrize("allocator", [[], ["-lmimalloc"], ["-lstdc++", "-lmimalloc"]])
def test_hinted_functions_behave_as_the_plain_ones(tools, allocator):
    source = """
        #include <cassert>
        #include <cerrno>
        volatile size_t huge = ~size_t(0) - 99999, three = 3;
        bool aligned(void *block, size_t to) { bool is = block && size_t(block) % to == 0; free(block); return is; }
        int main() {
            for (unsigned char hint : {0, 1, 128, 222, 254, 255}) {
                assert(!ramet_malloc(huge, hint));
                assert(!ramet_calloc(huge, 3, hint));
                char *text = ramet_strndup("abcdef", 3, hint);
                assert(!ramet_realloc(text, huge, hint) && !ramet_reallocarray(text, huge, 3, hint));
                text = (char *)ramet_reallocarray(text, 1000, 100, hint);
                assert(!strcmp(ramet_strdup(text, hint), "abc"));
                assert(!ramet_realloc(text, 0, hint) == !realloc(keep(malloc(1)), three - 3));
                free(memset(ramet_malloc(64, hint), 1, 64));
                assert(!((char *)ramet_calloc(8, 8, hint))[63]);
                void *block = nullptr;
                assert(ramet_posix_memalign(&block, three, 8, hint) == EINVAL && !block);
                assert(!ramet_posix_memalign(&block, 256, 8, hint) && aligned(block, 256));
                assert(aligned(ramet_aligned_alloc(4096, 8192, hint), 4096));
                assert(aligned(ramet_memalign(1 << 20, 5, hint), 1 << 20));
                for (size_t size = 16; size <= 2048; size *= 2)
                    assert(aligned(ramet_aligned_alloc(size, size, hint), size));

                auto mark = __hot_cold_t(hint);
                std::align_val_t wide{512};
                assert(aligned(operator new(0, mark), 8) && aligned(operator new[](99, mark), 16));
                assert(aligned(operator new(8, wide, mark), 512));
                assert(aligned(operator new[](8, wide, mark), 512));
                assert(aligned(operator new(8, std::nothrow, mark), 8));
                assert(aligned(operator new(8, wide, std::nothrow, mark), 512));
                assert(!operator new[](huge, std::nothrow, mark));
                assert(!operator new[](huge, wide, std::nothrow, mark));
                try { keep(operator new(huge, mark)); abort(); } catch (std::bad_alloc &) {}
                try { keep(operator new[](huge, wide, mark)); abort(); } catch (std::bad_alloc &) {}
                std::set_new_handler([] { throw 5; });
                try { keep(operator new(huge, mark)); abort(); } catch (int) {}
                std::set_new_handler(nullptr);
            }
        }
    """
    flags = ["-std=c++17", "-include", "initializer_list"]
    build(tools, source, *flags, *ALONE, *allocator, name="program.cc")
    tools.run("./a.out")


IS_HUGE = """
#include <mimalloc.h>
int is_huge(void *block) {
    char line[256];
    size_t start, end, inside = 0;
    FILE *maps = fopen("/proc/self/smaps", "r");
    while (fgets(line, sizeof line, maps) && !(inside && strstr(line, "VmFlags")))
        if (sscanf(line, "%zx-%zx", &start, &end) == 2)
            inside = start <= (size_t)block && (size_t)block < end;
    fclose(maps);
    return mi_is_in_heap_region(block) ? !!strstr(line, " hg") : -1;
}
"""
SETTING = Path("/sys/kernel/mm/transparent_hugepage/enabled")
needs_huge_pages = pytest.mark.skipif(
    not SETTING.exists() or "[madvise]" not in SETTING.read_text(),
    reason="the kernel does not give huge pages just on request",
)


@needs_huge_pages
def test_the_whole_heap_gets_huge_pages_where_it_is_filled(tools):
    source = """
        #include <pthread.h>
        size_t kilobytes, size, touched;
        void *fill(void *hint) {
            for (size_t bytes = 0; bytes < kilobytes << 10; bytes += size)
                memset(keep(hint ? ramet_malloc(size, RAMET_HOT) : malloc(size)), 1, touched);
            printf("%d", is_huge(kept));
        }
        int main(int argc, char **argv) {
            pthread_t thread;
            kilobytes = atol(argv[2]), size = atol(argv[3]), touched = atol(argv[4]);
            if (*argv[1] == 't')
                pthread_create(&thread, 0, fill, argv), pthread_join(thread, 0);
            else
                fill(*argv[1] == 'h' ? argv : 0);
        }
    """
    build(tools, IS_HUGE + source, "-pthread", "-fno-builtin", *libraries())
    expected = {
        "hinted 500 64 64": "0",
        "hinted 4000 64 64": "1",
        "plain 4000 64 64": "1",
        "plain 80000 64 64": "1",
        "plain 8000 40000 40000": "1",
        "plain 50000 51200000 51200000": "1",
        "hinted 200000 40000 1": "0",
        "hinted 200000 1000000 1": "0",
        "thread 4000 64 64": "0",
        "thread 80000 64 64": "1",
    }
    assert {case: tools.run("./a.out", *case.split()).stdout for case in expected} == expected
    refusal = {"RAMET_HUGE_PAGES": "0"}
    assert tools.run("./a.out", "plain", 4000, 64, 64, env=refusal).stdout == "0"


def test_hints_waste_little_memory(tools):
    source = TESTSUITE / "heap" / "memory.c"
    rival = ["-Wl,--no-as-needed", "-lmimalloc", "-o", "rival"]
    tools.compile("-O2", INCLUDE, source, "-pthread", *rival)
    tools.compile("-O2", "-DHINTED", INCLUDE, source, "-pthread", *libraries())
    scenarios = {
        "phases": [0, 4096, 100],
        "remote-phases": [0, 100],
        "crossed-phases": [101],
        "sparse": [400],
        "churn": [1, 20000],
    }
    for scenario, numbers in scenarios.items():
        for number in numbers:
            plain = tools.run("./rival", scenario, number, env={"MIMALLOC_LARGE_OS_PAGES": "1"})
            hinted = tools.run("./a.out", scenario, number)
            assert int(hinted.stdout) < 1.5 * int(plain.stdout), (scenario, number)


def test_hints_return_once_stranded_blocks_are_used_up(tools):
    source = """
        enum { MANY = 200000 };
        static void *blocks[MANY];
        __attribute__((constructor)) static void strand(void) {
            for (int i = 0; i < MANY; i++) blocks[i] = ramet_malloc(64, RAMET_HOT);
            for (int i = 0; i < MANY; i++) if (i % 100) free(blocks[i]);
            for (int i = 0; i < 2 * MANY; i++) keep(ramet_malloc(64, RAMET_COLD));
        }
    """
    build(tools, source + INTERLEAVED, *libraries())
    result = tools.run("./a.out", env=STATISTICS)
    assert result.stdout == "apart\n"
    cold = result.stderr.splitlines()[1].split()
    assert 0.4 < int(cold[7]) / int(cold[2]) < 0.7


@pytest.mark.parametrize("host_flags", [[], ["-Wl,--no-as-needed", "-lmimalloc"]])
def test_a_loaded_library_gives_blocks_to_its_hosts_free(tools, host_flags):
    library = "void *get(void) { return ramet_malloc(8, RAMET_HOT); }"
    build(tools, library, "-shared", "-fPIC", "-o", "library.so", *libraries())
    host = """
        #include <dlfcn.h>
        #include <pthread.h>
        void *use(void *unused) {
            void *library = dlopen("./library.so", RTLD_NOW);
            free(((void *(*)(void))dlsym(library, "get"))());
            dlclose(library);
        }
        int main(void) { pthread_t thread; pthread_create(&thread, 0, use, 0); pthread_join(thread, 0); use(0); }
    """
    build(tools, host, *host_flags, "-ldl", "-pthread")
    assert ("are in effect" in tools.run("./a.out", env=STATISTICS).stderr) == bool(host_flags)


@pytest.mark.parametrize("size", ["-DSMALL", "-DLARGE"])
def test_threads_with_remote_frees_and_forks(tools, size):
    tools.compile("-O2", size, "-DHINTED", INCLUDE, STRESS, "-pthread", *libraries())
    tools.run("./a.out")
    assert "are in effect" in tools.run("./a.out", env=STATISTICS).stderr


@pytest.mark.parametrize("sanitizer", ["address,undefined", "thread"])
def test_the_library_is_clean_under_sanitizers(tools, sanitizer):
    flags = ["-O1", "-g", f"-fsanitize={sanitizer}", "-fno-sanitize-recover=all", "-D_GNU_SOURCE"]
    tools.compile(*flags, "-DHINTED", INCLUDE, STRESS, *RUNTIME.glob("*.c"), "-pthread")
    tools.run("setarch", "-R", "./a.out", "no-fork", env=STATISTICS)
