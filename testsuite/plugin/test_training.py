"""A training build runs whatever the plain one runs, and its profile says no more than it should."""

import platform
import re
import shutil
from collections import Counter

import pytest
from heap import PRELUDE, contexts, files, instrument, train
from hints import Program
from toolchain import RAMET, TESTSUITE, pkg_config, plugin

CASES = TESTSUITE / "training"
ON_X86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="the case is for x86-64")
WITH_AND_WITHOUT_LTO = pytest.mark.parametrize("lto", ["-fno-lto", "-flto"])

DIGITS = """
struct style { unsigned radix; };
__attribute__((noinline)) unsigned digit_sum(const struct style *style, unsigned n)
{
    unsigned sum = 0;
    for (; n; n /= style->radix)
        sum += n % style->radix;
    return sum;
}
"""


def run_trained(tools, *arguments):
    """Returns the allocations by stack.  The program must succeed in silence."""
    instrument(tools, *arguments)
    assert not tools.run("timeout", "-sKILL", "60", "./train").stderr
    return {stack: found.counts["allocations"] for stack, found in contexts(tools).items()}


@ON_X86
@WITH_AND_WITHOUT_LTO
@pytest.mark.parametrize("link", ["-pie", "-static"])
def test_ifunc_resolvers(tools, lto, link):
    assert run_trained(tools, CASES / "resolver.c", lto, "-fPIE", link) == {"main;malloc": 1}


@WITH_AND_WITHOUT_LTO
def test_a_resolver_that_calls_another_unit(tools, lto):
    tools.write("probe.c", DIGITS + """
        static int yes(void) { return 1; }
        int (*volatile probe)(void) = yes;
        int is_supported(void) { return probe() + probe(); }
    """)  # fmt: skip
    tools.write("app.c", PRELUDE + """
        struct style { unsigned radix; } style = {10};
        unsigned digit_sum(const struct style *, unsigned);
        int is_supported(void);
        static int zero(void) { return !keep(malloc(1)); }
        static void *choose(void) { return is_supported() && digit_sum(&style, 7) ? zero : 0; }
        int work(void) __attribute__((ifunc("choose")));
        int (*volatile hook)(void) = work;
        int main(void) { return hook(); }
    """)  # fmt: skip
    assert run_trained(tools, "app.c", "probe.c", lto) == {"main;zero;malloc": 1}


@ON_X86
def test_a_static_resolver_that_asks_another_unit_about_the_processor(tools):
    probe = 'int has_sse2(void) { __builtin_cpu_init(); return __builtin_cpu_supports("sse2"); }'
    tools.write("app.c", PRELUDE + """
        int has_sse2(void);
        static int zero(void) { return !keep(malloc(1)); }
        static void *choose(void) { return has_sse2() ? zero : 0; }
        int work(void) __attribute__((ifunc("choose")));
        int main(void) { return work(); }
    """)  # fmt: skip
    found = run_trained(tools, "app.c", tools.write("probe.c", probe), "-static")
    assert [stack.split(";")[-2:] for stack in found] == [["zero", "malloc"]]


@pytest.mark.parametrize("linker", ["bfd", "gold"])
def test_a_program_that_exports_nothing_is_still_watched(tools, linker):
    flags = [f"-fuse-ld={linker}", "-Wl,--version-script=hidden.map"]
    tools.write("hidden.map", "{ local: *; };")
    if tools.compile(*flags, "-shared", "-xc", "/dev/null", check=False).returncode:
        pytest.skip(f"this GCC cannot link with {linker}")
    found = train(tools, "int main(void) { touch(keep(malloc(8)), 7); }", *flags)
    assert found["main;malloc"].counts["accesses"] == 7


@WITH_AND_WITHOUT_LTO
def test_tail_calls_stay_jumps_and_may_end_in_an_allocator(tools, lto):
    found = run_trained(tools, CASES / "tail_calls.c", lto)
    assert {stack.rsplit(";")[-1]: n for stack, n in found.items()} == {"malloc": 1, "realloc": 1}


@WITH_AND_WITHOUT_LTO
@pytest.mark.parametrize("case", ["guard_page.c", "flush_in_handler.c", "stack_overflow.c"])
def test_signals_and_protected_memory(tools, case, lto):
    [stack] = run_trained(tools, CASES / case, lto)
    assert stack.startswith("main;")


def test_jumps_from_a_timer(tools):
    pool = "char pool[1 << 16]; void *memalign(long alignment, long size) { return pool; }"
    tools.compile("-c", "-fno-builtin", tools.write("pool.c", pool))
    found = run_trained(tools, CASES / "timer_jumps.c", "pool.o", "-pthread")
    assert (found["main;malloc"], found["finish;calloc"]) == (1, 1)


def test_fork_handlers_that_take_locks_and_call_back(tools):
    tools.write("library.c", """
        #include <pthread.h>
        static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
        void (*after_fork)(void);
        static void take(void) { pthread_mutex_lock(&mutex); }
        static void give(void) { pthread_mutex_unlock(&mutex); after_fork(); }
        __attribute__((constructor)) static void start(void) { pthread_atfork(take, give, give); }
        void with_lock(void (*callback)(void)) { take(); callback(); pthread_mutex_unlock(&mutex); }
    """)  # fmt: skip
    tools.compile("-O2", "-fPIC", "-shared", "library.c", "-o", "liblocked.so")
    tools.write("app.c", PRELUDE + """
        #include <pthread.h>
        #include <semaphore.h>
        #include <sys/wait.h>
        extern void with_lock(void (*)(void)), (*after_fork)(void);
        static sem_t inside;
        static void record(void) { sem_post(&inside); usleep(50000); keep(malloc(32)); }
        static void reopen(void) { keep(malloc(1)); }
        static void *logger(void *unused) { with_lock(record); return kept; }
        int main(void) {
            pthread_t thread;
            after_fork = reopen;
            sem_init(&inside, 0, 0);
            pthread_create(&thread, 0, logger, 0);
            sem_wait(&inside);
            if (!fork()) _exit(!keep(calloc(1, 1)));
            wait(0);
            return pthread_join(thread, 0);
        }
    """)  # fmt: skip
    # The library comes last, so that it starts first.
    flags = [*plugin("profile-generate=profile"), *pkg_config("--libs", "ramet-profile")]
    tools.compile("-O2", "app.c", *flags, "./liblocked.so", "-pthread")
    tools.run("timeout", "-sKILL", "60", "./a.out")
    assert {"logger;record;malloc", "main;calloc"} <= contexts(tools).keys()


def test_fields_are_read_after_the_main_thread_ends(tools):
    tools.write("app.c", PRELUDE + DIGITS + """
        #include <pthread.h>
        static pthread_t first;
        static void *work(void *style) {
            unsigned total = pthread_join(first, 0);
            usleep(20000);
            for (unsigned n = 1; n < 100000; n++) total += digit_sum(style, n);
            return (void *)(size_t)total;
        }
        int main(int argc, char **argv) {
            pthread_t worker;
            struct style *style = malloc(sizeof *style);
            style->radix = 9 + argc;
            first = pthread_self();
            pthread_create(&worker, NULL, work, style);
            pthread_exit(NULL);
        }
    """)  # fmt: skip
    run_trained(tools, "app.c", "-pthread")
    assert "arg1+0:4=10" in files(tools)[0].read_text()


def test_a_profile_that_cannot_be_written_raises_no_signal(tools):
    tools.write("app.c", PRELUDE + """
        #include <sys/resource.h>
        int main(int argc, char **argv) {
            int ends[2];
            if (argc > 1 && !pipe(ends)) close(ends[0]), dup2(ends[1], 2);
            return !keep(malloc(1)) || setrlimit(RLIMIT_FSIZE, &(struct rlimit){20, 20});
        }
    """)  # fmt: skip
    instrument(tools, "app.c")
    assert "File too large" in tools.run("./train").stderr
    tools.run("./train", "with a broken pipe for the warning")
    assert not files(tools)


@pytest.mark.parametrize(
    "flags",
    [
        "",
        "-flto -DIN_A_RING",
        "-DON_MAIN",
        pytest.param("-DBY_HAND -DIN_A_RING -DON_MAIN", marks=ON_X86),
        pytest.param("-DBY_HAND -flto", marks=ON_X86),
    ],
)
def test_fibers_get_their_own_hints(tools, recorder, flags):
    program = Program(tools, recorder, flags.split())
    program.write("app.c", (CASES / "fibers.c").read_text())
    assert program.check_exact().hinted == {64: 100, 65: 50}
    assert contexts(tools, "raw").keys() == {
        f"{start};xmalloc;malloc"
        for start in ("sessions;receive", "audits;receive", "main;resume_all")
    }


def test_floating_point_flags_and_traps_are_left_alone(tools):
    source = """
        #include <fenv.h>
        int main(void) {
            feenableexcept(FE_ALL_EXCEPT);
            for (int i = 0; i < 9999; i++) touch(keep(malloc(7 + i % 13)), 3), free(kept);
            return ramet_profile_flush() || fetestexcept(FE_ALL_EXCEPT);
        }
    """
    assert train(tools, source, "-lm")["main;malloc"].counts["allocations"] == 9999


def test_large_frames_stay_in_their_context(tools):
    source = """
        APART void inner(void) { keep(malloc(1)); }
        #define LARGE(name, call) APART void name(void) { char room[50000]; keep(room); call(); keep(0); }
        LARGE(middle, inner) LARGE(outer, middle)
        int main(void) { outer(); inner(); }
    """
    assert train(tools, source).keys() == {"main;outer;middle;inner;malloc", "main;inner;malloc"}


def test_only_values_that_could_justify_a_clone_are_written(tools):
    source = """
        volatile unsigned sink, seven = 7;
        #define DIVIDE(name) APART void name(unsigned secret, unsigned setting) \\
            { for (unsigned i = 0; i < 99; i++) sink = i / secret + i / setting; }
        DIVIDE(often) DIVIDE(seldom) DIVIDE(once)
        int main(void) {
            for (unsigned i = 0; i < 5000; i++) often(424200000 + i, i % 40 ? seven : 424200000 + i);
            for (unsigned i = 0; i < 3; i++) seldom(424200000 + i + sink, seven);
            once(424200000 + seven, seven);
        }
    """
    instrument(tools, tools.write("app.c", PRELUDE + source), *plugin("stress")[-1:])
    tools.run("./train")
    records = re.findall(r"values.* calls=\d+(.*)", files(tools)[0].read_text())
    assert Counter(records).keys() - {""} == {" arg2=7"}
    assert Counter(records)[" arg2=7"] >= 3


def write_generator_and_program(tools):
    tools.write("shared.c", PRELUDE + DIGITS + """
        APART void *make(int is_hot) {
            void *block = keep(is_hot ? malloc(64) : calloc(1, 64));
            touch(block, is_hot ? 500 : 1);
            return block;
        }
    """)  # fmt: skip
    for name, radix, calls in (("generator", 13, 900000), ("app", 10, 30000)):
        tools.write(f"{name}.c", f"""
            #include <stdio.h>
            #include <stdlib.h>
            #include <string.h>
            struct style {{ unsigned radix; }};
            unsigned digit_sum(const struct style *, unsigned);
            unsigned (*volatile sum_of_{name})(const struct style *, unsigned) = digit_sum;
            void *make(int is_hot);
            int main(int argc, char **argv) {{
                struct style style = {{{radix} - 1 + argc}};
                unsigned total = 0;
                for (unsigned n = 0; n < {calls}; n++) total += sum_of_{name}(&style, n);
                for (int {name} = 0; {name} < 100; {name}++) free(memset(make({name} % 2), 0, argc * 9));
                printf("%u\\n", total);
            }}
        """)  # fmt: skip


@pytest.mark.parametrize("flags", ["-O2", "-O2 -flto", "-O2 -fPIC -static", "-O0"])
def test_a_generator_links_without_the_libraries(tools, flags):
    write_generator_and_program(tools)
    shared_flags = flags.replace("-O0", "-O2").split()
    training = plugin("profile-generate=profile")
    tools.compile(*shared_flags, *training, "-c", "shared.c")
    tools.compile(*flags.split(), *training, "generator.c", "shared.o", "-o", "generator")
    expected = tools.run("./generator").stdout
    assert not (tools.directory / "profile").exists()

    instrument(tools, *shared_flags, "app.c", "shared.o")
    tools.run("./train")
    using = plugin("profile-use=profile")
    tools.compile(*shared_flags, *using, "-c", "shared.c")
    assert "-flto" in flags or "ramet_malloc" in tools.run("nm", "shared.o").stdout
    tools.compile(*shared_flags, *using, "generator.c", "shared.o", "-o", "generator")
    assert tools.run("./generator").stdout == expected


def test_a_generator_in_cxx_links_without_libramet(tools):
    tools.write("shared.cc", PRELUDE + "void make() { touch(keep(new long), 500); keep(new int); }")
    tools.write("app.cc", "void make(); int main() { for (int i = 0; i < 99; i++) make(); }")
    tools.write("generator.cc", "void make();\nint main() { make(); }")
    run_trained(tools, "app.cc", "shared.cc")
    tools.compile("-O2", "-fchecking", *plugin("profile-use=profile"), "generator.cc", "shared.cc")
    assert "hot_cold_t" in tools.run("nm", "a.out").stdout
    tools.run("./a.out")


def test_a_generator_does_not_steer_the_program(tools):
    write_generator_and_program(tools)

    def build(profile):
        flags = ["-O2", "-flto", "-fopt-info-ipa", *plugin(f"profile-use={profile}")]
        return tools.compile(*flags, "app.c", "shared.c", *pkg_config("--libs", "ramet")).stderr

    run_trained(tools, "-flto", "generator.c", "shared.c")
    remarks = build("profile")
    assert "is of other programs" in remarks
    assert "13" not in re.findall(r"(?:radix =|value is) (\d+)", remarks)

    run_trained(tools, "-flto", "app.c", "shared.c")
    tools.run(RAMET, "merge", "-o", "merged", "profile")
    for profile in ("profile", "merged"):
        assert set(re.findall(r"(?:radix =|value is) (\d+)", build(profile))) == {"10"}


STRINGS = """
    #include <string>
    volatile size_t length = 100;
    std::string hot[500], cold[500];
    APART void fill_hot() { for (auto &text : hot) text.assign(length, 'h'); }
    APART void fill_cold() { for (auto &text : cold) text.assign(length, 'c'); }
    int main() { fill_hot(); fill_cold(); for (auto &text : hot) touch(&text[0], 500); }
"""


@pytest.mark.parametrize("flags", ["-fno-lto", "-flto -static-libstdc++"])
def test_allocations_inside_libstdcxx_are_profiled_and_explained(tools, flags):
    flags = ["-std=c++17", *flags.split()]
    found = train(tools, STRINGS, *flags, name="app.cc")
    assert {
        (stack.split(";")[1], context.temperature, context.counts["bytes"])
        for stack, context in found.items()
    } == {("fill_hot()", "hot", 50500), ("fill_cold()", "cold", 50500)}
    using = ["-O2", "-fopt-info-ipa-missed", *plugin("profile-use=profile")]
    remarks = tools.compile(*using, *flags, "app.cc").stderr
    assert len(re.findall(r"inside .*libstdc\+\+.*template class std::basic_string", remarks)) == 2


def test_the_buffer_of_a_stream_makes_nothing_else_look_hot(tools):
    source = """
        #include <fstream>
        int main() { std::ofstream("out") << touch; for (int i = 0; i < 999; i++) touch(keep(new long), 99); }
    """
    found = train(tools, source, name="app.cc")
    assert len(found) > 1
    assert {context.temperature for context in found.values()} == {"neither"}


def test_the_remedy_for_strings_works(tools, recorder):
    tools.write("strings.cc", "#include <string>\ntemplate class std::basic_string<char>;")
    flags = ["-std=c++17", "-flto", "strings.cc"]
    train(tools, STRINGS, *flags, name="app.cc")
    tools.compile("-O2", *plugin("profile-use=profile"), *flags, "app.cc", recorder)
    hints = Counter(tools.run("./a.out").stdout.splitlines())
    assert hints == {"hint 101 254": 500, "hint 101 1": 500}


@WITH_AND_WITHOUT_LTO
def test_a_profile_of_the_first_release_gives_its_hints_and_clones(tools, recorder, lto):
    shutil.copy(CASES / "released.c", tools.directory)
    profile = CASES / "released.profile"
    flags = ["-O2", lto, "-Werror", "-fopt-info-ipa", *plugin(f"profile-use={profile}")]
    assert "radix = 10" in tools.compile(*flags, "released.c", recorder).stderr
    lines = Counter(tools.run("./a.out").stdout.splitlines())
    assert (lines["hint 64 254"], lines["hint 65 1"]) == (1000, 1000)
    merged = tools.run(RAMET, "merge", profile).stdout
    for record in ("context", "values", "heat"):
        assert merged.count(f"{record} ") == profile.read_text().count(f"{record} ") > 0
