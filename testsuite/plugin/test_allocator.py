"""A link with libramet allocates as glibc and libstdc++ do, and adds no way to fail."""

import pytest
from heap import INCLUDE, PRELUDE
from toolchain import PREFIX, pkg_config

ALONE = [f"-L{PREFIX / 'lib'}", "-lramet"]
BY_HAND = [*ALONE, "-lmimalloc"]
MIMALLOC = ["-Wl,--no-as-needed", "-lmimalloc"]
STATISTICS = {"RAMET_STATS": "1"}
SHARED = ["-shared", "-fPIC", "-o", "library.so"]

HELPERS = """
#include <assert.h>
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <sys/resource.h>
APART static void exhaust(void) {
    struct rlimit limit = {200 << 20, 200 << 20};
    setrlimit(RLIMIT_AS, &limit);
    for (size_t size = 1 << 20; size >= 8; size = size > 1024 ? size / 8 * 7 : size - 8)
        while (keep(malloc(size))) {}
}
APART static void in_thread(void *(*work)(void *)) {
    pthread_t thread;
    assert(!pthread_create(&thread, 0, work, 0) && !pthread_join(thread, 0));
}
APART static int is_aligned(void *block, size_t to) { return keep(block) && (size_t)kept % to == 0; }
"""


def build(tools, name, source, *flags):
    path = tools.write(name, PRELUDE + HELPERS + source)
    tools.compile("-O2", "-w", "-pthread", INCLUDE, path, *flags)


def libraries():
    return pkg_config("--libs", "ramet")


def needed(tools, file):
    return tools.run("readelf", "-d", file).stdout


GLIBC_PROMISES = """
volatile size_t huge = ~(size_t)0 - 100, vast = ~(size_t)0 / 4, zero, odd = 48;
#define FAILS(call, error) (errno = 0, assert(!keep(call) && errno == error))
int main(void) {
    assert(errno == 0);
    void *block = keep(malloc(8));
    for (int i = 0; i < 2; i++) {
        size_t size = i ? huge : vast;
        FAILS(CALL(malloc, size), ENOMEM);
        FAILS(CALL(calloc, size, 8), ENOMEM);
        FAILS(CALL(realloc, block, size), ENOMEM);
        FAILS(CALL(reallocarray, block, size, 8), ENOMEM);
        FAILS(CALL(memalign, 64, size), ENOMEM);
        FAILS(CALL(aligned_alloc, 64, size), ENOMEM);
        FAILS(pvalloc(size), ENOMEM);
        assert(CALL(posix_memalign, &block, 64, size) == ENOMEM);
    }
    FAILS(CALL(memalign, huge, 8), EINVAL);
    FAILS(CALL(memalign, vast + 1, 8), ENOMEM);
    assert(CALL(posix_memalign, &block, odd, 8) == EINVAL);
    assert(!keep(CALL(realloc, block, zero)) && !keep(CALL(reallocarray, keep(malloc(8)), zero, 8)));
    assert(keep(CALL(realloc, (void *)zero, zero)) && !malloc_usable_size((void *)zero));
    assert(is_aligned(CALL(memalign, odd, 100), 64) && is_aligned(CALL(memalign, zero, 1), 16));
    assert(is_aligned(CALL(aligned_alloc, 64 << 20, 64 << 20), 64 << 20));
    memset(kept, 1, 64 << 20), free(kept);
    for (int i = 0; i < 3000; i++) {
        size_t size = i % 20, wide = 32 << i % 9;
        assert(is_aligned(CALL(malloc, size), 16) && is_aligned(CALL(calloc, size, 1), 16));
        assert(is_aligned(CALL(realloc, keep(malloc(900)), size + 1), 16));
        assert(is_aligned(CALL(strdup, "a"), 16) && is_aligned(valloc(size), 4096));
        assert(is_aligned(CALL(aligned_alloc, wide, wide * (i % 4)), wide));
        assert(!CALL(posix_memalign, &block, wide, wide) && is_aligned(block, wide));
    }
    for (size_t size = 1; size < 80 << 20; size *= 3) {
        free(keep(memset(keep(malloc(size)), 1, size)));
        char *bytes = keep(CALL(calloc, size, 1));
        assert(!bytes[0] && !bytes[size - 1]);
        bytes[size - 1] = 7;
        bytes = CALL(realloc, bytes, 2 * size);
        assert(bytes[size - 1] == 7);
        free(bytes);
    }
    exhaust();
    FAILS(CALL(malloc, 64), ENOMEM);
    FAILS(CALL(calloc, 64, 1), ENOMEM);
}
"""
PLAIN, HOT = "-DCALL(f,...)=f(__VA_ARGS__)", "-DCALL(f,...)=ramet_##f(__VA_ARGS__,RAMET_HOT)"


@pytest.mark.parametrize(
    "flags",
    [
        [PLAIN],  # glibc itself
        [PLAIN, *BY_HAND],
        [PLAIN, "-lmimalloc", *ALONE, "-fno-pie", "-no-pie"],
        [PLAIN, *BY_HAND, "-flto", "-Wl,--gc-sections,--exclude-libs,ALL"],
        [HOT, *BY_HAND],
        [HOT, *ALONE],
    ],
)
def test_the_malloc_family_keeps_glibcs_promises(tools, flags):
    build(tools, "program.c", GLIBC_PROMISES, "-fno-builtin", *flags)
    tools.run("./a.out")


NEW_PROMISES = """
#include <string>
struct alignas(512) sector { char bytes[512]; };
volatile size_t huge = size_t(1) << 60;
static int calls;
#define THROWS(call, type) try { keep(call); return __LINE__; } catch (type) {}
extern "C" int attempt() {
    for (int i = 0; i < 100; i++)
        assert(is_aligned(new sector, 512) && is_aligned(new (std::nothrow) sector[2], 512));
    THROWS(new char[huge], std::exception &)
    THROWS(operator new(huge, std::align_val_t(64)), std::exception &)
    THROWS(new std::string(huge, 'a'), std::exception &)
    assert(!keep(new (std::nothrow) char[huge]));
    std::set_new_handler([] { if (++calls % 3 == 0) throw calls; });
    THROWS(new char[huge], int)
    assert(!keep(new (std::nothrow) char[huge]) && calls == 6);
    std::set_new_handler(nullptr);
    exhaust();
    THROWS(new int, std::exception &)
    return 0;
}
"""
CALLS_ATTEMPT = "int attempt(void); int main(void) { return attempt(); }"
LOADS_ATTEMPT = """
int main(void) { return ((int (*)(void))dlsym(dlopen("./library.so", RTLD_NOW), "attempt"))(); }
"""


@pytest.mark.parametrize("static", [[], ["-static-libstdc++"]])
@pytest.mark.parametrize("line", [libraries, lambda: BY_HAND], ids=["pkg-config", "by-hand"])
def test_new_keeps_its_promises(tools, line, static):
    build(tools, "program.cc", NEW_PROMISES + "int main() { return attempt(); }", *static, *line())
    tools.run("./a.out")
    assert ("libstdc++" in needed(tools, "a.out")) != bool(static)


def test_new_keeps_its_promises_in_the_libraries_of_a_c_program(tools):
    build(tools, "library.cc", NEW_PROMISES, *SHARED)
    for position in (["-pie"], ["-fno-pie", "-no-pie"]):
        build(tools, "main.c", CALLS_ATTEMPT, *position, "./library.so", *libraries())
        tools.run("./a.out")
        build(tools, "main.c", LOADS_ATTEMPT, *position, *libraries())
        tools.run("./a.out")
        assert "libstdc++" not in needed(tools, "a.out")


@pytest.mark.parametrize("static", [[], ["-static-libstdc++"]])
def test_new_keeps_its_promises_in_an_optimized_library_of_a_plain_program(tools, static):
    hinted = "void *get() { return operator new(8, __hot_cold_t{1}); }"
    build(tools, "library.cc", NEW_PROMISES + hinted, *SHARED, *static, *libraries())
    assert ("libstdc++" in needed(tools, "library.so")) != bool(static)
    assert "mimalloc" not in needed(tools, "library.so")
    build(tools, "main.c", CALLS_ATTEMPT, "./library.so")
    tools.run("./a.out")


def test_a_library_that_calls_mimalloc_by_name_keeps_it(tools):
    source = "void *mi_malloc(size_t); int attempt(void) { return !mi_malloc(8); }"
    build(tools, "library.c", source, *SHARED, *libraries())
    assert "mimalloc" in needed(tools, "library.so")


REPLACED_NEW = """
int live;
void *operator new(size_t size) { live++; return (char *)malloc(size + 16) + 16; }
void operator delete(void *block) noexcept { live--; free((char *)block - 16); }
"""


@pytest.mark.parametrize("is_in_library", [False, True])
def test_every_form_goes_through_a_replaced_operator(tools, is_in_library):
    source = """
        extern int live;
        int main() {
            int before = live;
            void *blocks[] = {operator new[](8), operator new(8, std::nothrow),
                              operator new[](8, __hot_cold_t{1})};
            assert(live == before + 3);
            operator delete[](blocks[0]), operator delete(blocks[1], 8), operator delete[](blocks[2], 8);
            return live != before;
        }
    """
    if is_in_library:
        build(tools, "library.cc", REPLACED_NEW, *SHARED, *libraries())
        build(tools, "program.cc", source, "-fno-builtin", "./library.so", *libraries())
    else:
        build(tools, "program.cc", REPLACED_NEW + source, "-O0", "-flto", *libraries())
    assert "own operator new" in tools.run("./a.out", env=STATISTICS).stderr


def test_an_allocator_named_after_libramet_stays_in_charge(tools):
    allocator = """
        static char pool[1 << 20], *next = pool;
        void *malloc(size_t size) { return (next += (size + 15) & -16) - ((size + 15) & -16); }
        void *valloc(size_t size) { abort(); }
        void free(void *block) { if (block >= (void *)pool && block < (void *)next) write(1, "own", 3); }
    """
    build(tools, "library.c", allocator, *SHARED, "-fno-builtin")
    source = "int main(void) { free(keep(ramet_malloc(8, RAMET_HOT))); free(keep(malloc(8))); }"
    build(tools, "program.c", source, *ALONE, "-Wl,--as-needed", "./library.so")
    assert tools.run("./a.out").stdout == "ownown"


def test_new_and_delete_agree_where_the_linker_wraps_malloc(tools):
    source = """
        extern "C" {
        void *__real_malloc(size_t), __real_free(void *);
        void *__wrap_malloc(size_t size) { return (char *)__real_malloc(size + 16) + 16; }
        void __wrap_free(void *block) { if (block) __real_free((char *)block - 16); }
        }
        int main() {
            for (int i = 0; i < 9999; i++) {
                void *block = keep(operator new(4096));
                assert(size_t(block) % 128 == 0);
                operator delete(block), free(keep(ramet_malloc(99, RAMET_HOT)));
            }
        }
    """
    build(tools, "program.cc", source, "-Wl,--wrap=malloc,--wrap=free", *libraries())
    assert "malloc is not mimalloc's" in tools.run("./a.out", env=STATISTICS).stderr


def test_a_library_that_only_watches_free_is_not_bypassed(tools):
    watcher = """
        void mi_free(void *);
        void free(void *block) { write(1, "seen", 4), mi_free(block); }
    """
    build(tools, "library.c", watcher, *SHARED)
    build(tools, "program.c", "int main(void) { free(keep(malloc(8))); }", *libraries())
    assert "seen" in tools.run("./a.out", env={"LD_PRELOAD": "./library.so"}).stdout


def test_address_sanitizer_sees_exact_sizes_and_kinds(tools):
    source = """
        int main(int argc, char **) {
            delete[] (char *)keep(new char[3]);
            ((volatile char *)keep(malloc(3)))[argc + 2] = 1;
        }
    """
    build(tools, "program.cc", source, "-fsanitize=address", *libraries())
    assert "heap-buffer-overflow" in tools.run("./a.out", check=False).stderr


@pytest.mark.parametrize(
    ("flags", "runner"),
    [
        (["-fsanitize=thread"], ["setarch", "-R"]),
        ([], ["valgrind", "-q", "--error-exitcode=1"]),
    ],
)
def test_a_tool_that_replaces_the_allocator_gets_every_block(tools, flags, runner):
    source = """
        int main() {
            free(keep(calloc(1, 8))), free(keep(ramet_calloc(1, 8, RAMET_HOT)));
            delete (int *)keep(new int);
        }
    """
    build(tools, "program.cc", source, *flags, *libraries())
    assert "malloc is not mimalloc's" in tools.run(*runner, "./a.out", env=STATISTICS).stderr


def test_mimallocs_options_still_come_from_the_environment(tools):
    build(tools, "program.c", "int main(void) { return !keep(malloc(8)); }", *libraries())
    settings = {"MIMALLOC_VERBOSE": "1", "MIMALLOC_RESERVE_OS_MEMORY": "64MiB"}
    assert "reserved 65536 KiB" in tools.run("./a.out", env=settings).stderr


def test_another_version_of_mimalloc_turns_hints_off_and_says_why(tools):
    """This stand-in takes over the names of the linked mimalloc, but not malloc, as 3.x may."""
    other = """
        static char pool[1 << 22];
        static size_t used;
        int mi_version(void) { return 30401; }
        void *mi_malloc(size_t size) { return pool + __atomic_fetch_add(&used, (size + 15) & -16, 0); }
        void *mi_malloc_small(size_t size) { return mi_malloc(size); }
        void *mi_zalloc(size_t size) { return mi_malloc(size); }
        void *mi_realloc(void *old, size_t size) { return old ? memmove(mi_malloc(size), old, size) : mi_malloc(size); }
        void mi_free(void *block) { assert(!block || (size_t)((char *)block - pool) < used); }
        _Bool mi_is_in_heap_region(void *block) { return 1; }
        void mi_thread_init(void) {}
        void *mi_heap_new(void) { abort(); }
    """
    build(tools, "library.c", other, *SHARED)
    source = """
        void *work(void *unused) { free(keep(ramet_malloc(8, RAMET_HOT))); assert(kept); return 0; }
        int main(void) { work(0); in_thread(work); }
    """
    build(tools, "program.c", source, *libraries())
    result = tools.run("./a.out", env={**STATISTICS, "LD_PRELOAD": "./library.so"})
    assert "not in effect: they need mimalloc 2" in result.stderr


@pytest.mark.parametrize("closing", ["fclose(stderr)", "closefrom(3)"])
def test_statistics_survive_closed_descriptors(tools, closing):
    source = f"int main(void) {{ keep(ramet_malloc(8, RAMET_HOT)); {closing}; }}"
    build(tools, "program.c", source, *libraries())
    assert "8 bytes placed apart" in tools.run("./a.out", env=STATISTICS).stderr


def test_a_late_limit_on_address_space_leaves_room(tools):
    source = """
        void *idle(void *unused) { return unused; }
        int main(void) {
            for (int i = 0; i < 1 << 18; i++)
                keep(ramet_malloc(64, i & 1 ? RAMET_HOT : RAMET_COLD));
            setrlimit(RLIMIT_AS, &(struct rlimit){256 << 20, 256 << 20});
            in_thread(idle);
            return !keep(malloc(100 << 20));
        }
    """
    build(tools, "program.c", source, *libraries())
    tools.run("./a.out")


GIVES_BLOCKS = "void *get(size_t size) { return ramet_malloc(size, RAMET_HOT); }"
HOSTS = pytest.mark.parametrize(
    "host", [list, lambda: MIMALLOC, libraries], ids=["glibc", "mimalloc", "ramet"]
)


@HOSTS
def test_a_constructor_may_wait_for_a_thread_that_allocates(tools, host):
    library = """
        static void *work(void *unused) {
            for (int i = 0; i < 50000; i++) keep(ramet_calloc(8, 8, i & 1 ? RAMET_HOT : RAMET_COLD));
            return unused;
        }
        __attribute__((constructor)) static void start(void) { in_thread(work); }
    """
    build(tools, "library.c", library, *SHARED, *libraries())
    source = 'int main(void) { alarm(20); return !dlopen("./library.so", RTLD_NOW); }'
    build(tools, "main.c", source, *host())
    refusals = tools.run("./a.out", env=STATISTICS).stderr.count("not in effect")
    assert refusals == (0 if host() else 1)


@HOSTS
@pytest.mark.parametrize("line", [libraries, lambda: BY_HAND], ids=["pkg-config", "by-hand"])
def test_a_library_is_unloaded_and_leaks_nothing(tools, host, line):
    """More often than there are thread keys, and under a thread that outlives each load."""
    build(tools, "library.c", GIVES_BLOCKS, *SHARED, "-Wl,-Bsymbolic", *line())
    assert "malloc" not in tools.run("nm", "-D", "--defined-only", "library.so").stdout.split()
    source = """
        static pthread_barrier_t turn;
        static void *(*get)(size_t);
        enum { LOADS = 1100 };
        static long resident_pages(void) {
            long pages;
            FILE *file = fopen("/proc/self/statm", "r");
            return fscanf(file, "%*d %ld", &pages), fclose(file), pages;
        }
        static void *work(void *unused) {
            for (int i = 0; i < LOADS; i++) {
                pthread_barrier_wait(&turn);
                for (int j = 0; j < 200; j++) free(get(4000));
                pthread_barrier_wait(&turn);
            }
            return pthread_barrier_wait(&turn), unused;
        }
        int main(void) {
            pthread_t thread;
            pthread_key_t key;
            long early;
            pthread_barrier_init(&turn, 0, 2);
            pthread_create(&thread, 0, work, 0);
            for (int i = 0; i < LOADS; i++) {
                void *library = dlopen("./library.so", RTLD_NOW);
                get = dlsym(library, "get");
                pthread_barrier_wait(&turn), pthread_barrier_wait(&turn);
                dlclose(library);
                assert(!dlopen("./library.so", RTLD_NOW | RTLD_NOLOAD));
                if (i == 100) early = resident_pages();
            }
            assert(resident_pages() < early + 100 && !pthread_key_create(&key, 0));
            pthread_barrier_wait(&turn), pthread_join(thread, 0);
        }
    """
    build(tools, "main.c", source, *host())
    tools.run("./a.out")


@pytest.mark.parametrize("is_library", [False, True])
def test_a_threads_first_hint_may_come_when_memory_has_run_out(tools, is_library):
    source = """
        static void *(*volatile allocate)(size_t);
        static pthread_barrier_t exhausted;
        static void *work(void *unused) {
            pthread_barrier_wait(&exhausted);
            while (errno = 0, allocate(64)) {}
            return errno == ENOMEM ? unused : &errno;
        }
        int main(void) {
            pthread_t thread;
            void *block;
            allocate = FIND;
            pthread_barrier_init(&exhausted, 0, 2);
            pthread_create(&thread, 0, work, 0);
            exhaust();
            pthread_barrier_wait(&exhausted), pthread_join(thread, &block);
            return block != 0;
        }
    """
    if is_library:
        build(tools, "library.c", GIVES_BLOCKS, *SHARED, *libraries())
        find = '-DFIND=dlsym(dlopen("./library.so",RTLD_NOW),"get")'
        build(tools, "main.c", source, find, *MIMALLOC)
    else:
        build(tools, "main.c", GIVES_BLOCKS + source, "-DFIND=get", *libraries())
    tools.run("./a.out")


@pytest.mark.parametrize("is_library", [False, True])
def test_hints_are_safe_after_mimalloc_has_ended_the_thread(tools, is_library):
    """The key is newer than mimalloc's and older than libramet's.  The main thread ends that way too."""
    early = """
        pthread_key_t key;
        void *(*allocate)(size_t);
        void *work(void *unused) {
            static __thread char *blocks[3000];
            for (int i = 0; i < 3000; i++) blocks[i] = memset(i & 1 ? allocate(500) : malloc(3000), i, 500);
            for (int i = 0; i < 3000; i++) assert(blocks[i][499] == (char)i), free(blocks[i]);
            pthread_setspecific(key, &key);
            return unused;
        }
        __attribute__((constructor)) static void start(void) { pthread_key_create(&key, (void *)work); }
    """
    build(tools, "early.c", early, "-shared", "-fPIC", "-o", "early.so", *MIMALLOC)
    source = """
        extern void *(*allocate)(size_t), *work(void *);
        int main(void) {
            allocate = FIND;
            for (int i = 0; i < 8; i++) in_thread(work);
            pthread_exit(work(0));
        }
    """
    if is_library:
        build(tools, "library.c", GIVES_BLOCKS, *SHARED, *libraries())
        find = '-DFIND=dlsym(dlopen("./library.so",RTLD_NOW),"get")'
        build(tools, "main.c", source, find, "./early.so", *MIMALLOC)
    else:
        build(tools, "main.c", GIVES_BLOCKS + source, "-DFIND=get", "./early.so", *libraries())
    assert "are in effect" in tools.run("./a.out", env=STATISTICS).stderr
