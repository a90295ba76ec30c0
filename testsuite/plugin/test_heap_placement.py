"""libramet: where hinted blocks go, and when it leaves them to the program's allocator."""

from pathlib import Path

import pytest
from heap import INCLUDE, PRELUDE, RUNTIME, STRESS
from toolchain import PREFIX, pkg_config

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
needs_huge_pages = pytest.mark.skipif(
    not Path("/sys/kernel/mm/transparent_hugepage").exists(),
    reason="the kernel has no transparent huge pages",
)


@needs_huge_pages
def test_only_heaps_full_of_small_blocks_move_to_huge_pages(tools):
    source = """
        #include <pthread.h>
        void *fill(void *list) {
            for (int i = 0; i < 100000; i++) {
                free(ramet_malloc(64, RAMET_COLD));
                list = memcpy(ramet_malloc(64, RAMET_HOT), &list, sizeof list);
            }
            printf("%d%d%d ", is_huge(list), is_huge(ramet_malloc(64, RAMET_COLD)),
                   is_huge(ramet_malloc(50000, RAMET_HOT)));
            return list;
        }
        int main(void) {
            for (int i = 0; i < 3; i++) {
                pthread_t thread;
                void **list, **next;
                pthread_create(&thread, 0, fill, 0);
                for (pthread_join(thread, (void **)&list); list; list = next)
                    next = *list, free(list);
            }
        }
    """
    build(tools, IS_HUGE + source, "-pthread", *libraries())
    assert tools.run("./a.out").stdout == "100 " * 3
    assert tools.run("prlimit", "--as=2000000000", "./a.out").stdout == "000 " * 3


@needs_huge_pages
@pytest.mark.parametrize("size", [40_000, 1_000_000])
def test_large_blocks_go_to_huge_pages_only_while_they_are_filled(tools, size):
    source = """
        #include <sys/prctl.h>
        /* Prints the megabytes that went to huge pages. */
        void allocate(size_t megabytes, size_t touched) {
            size_t huge = 0;
            for (size_t bytes = 0; bytes < megabytes * 1000000; bytes += SIZE) {
                void *block = memset(ramet_malloc(SIZE, RAMET_COLD), 1, touched);
                huge += bytes % 1000000 == 0 && is_huge(keep(block));
            }
            printf("%zu ", huge);
        }
        int main(int argc, char **argv) {
            prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0); /* some kernels use them unasked */
            if (argc > 1)
                allocate(40, SIZE);
            allocate(200, 1);
        }
    """
    build(tools, IS_HUGE + source, f"-DSIZE={size}", *libraries())
    assert tools.run("./a.out").stdout == "0 "
    filled, sparse = map(int, tools.run("./a.out", "fill").stdout.split())
    assert filled >= 30 and sparse <= 50


def test_hints_stop_for_new_threads_once_many_have_left_their_blocks_behind(tools):
    source = """
        #include <pthread.h>
        void *leave(void *unused) { for (int i = 0; i < 1024; i++) keep(ramet_malloc(4096, RAMET_COLD)); }
        int main(void) {
            pthread_t thread;
            for (int i = 0; i < 40; i++) pthread_create(&thread, 0, leave, 0), pthread_join(thread, 0);
        }
    """
    build(tools, source, "-pthread", *libraries())
    assert f"{32 << 22} bytes placed apart" in tools.run("./a.out", env=STATISTICS).stderr


def test_a_plain_new_that_fails_still_throws(tools):
    source = """
        int main() {
            keep(operator new(8, __hot_cold_t{1}));
            try { keep(operator new(~size_t(0) / 2)); } catch (std::bad_alloc &) { return 0; }
            return 1;
        }
    """
    build(tools, source, *libraries(), name="program.cc")
    assert "8 bytes placed apart" in tools.run("./a.out", env=STATISTICS).stderr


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
