"""Instrumented programs, and the profiles that they write."""

import re
from collections import Counter

import pytest
from heap import EVERY_BLOCK, INCLUDE, PRELUDE, RUNTIME, STRESS, contexts, files, instrument, train
from toolchain import PREFIX, ROOT, TESTSUITE, plugin

HOT_AND_COLD = """
APART void *get(void) { return keep(malloc(48)); }
APART void hot(void) { touch(get(), 200); }
APART void cold(void) { touch(get(), 1); }
int main(void) { for (int i = 0; i < 20000; i++) { hot(); cold(); } }
"""


def allocations(found):
    return {stack: context.counts["allocations"] for stack, context in found.items()}


def temperatures(found):
    return {stack: context.temperature for stack, context in found.items()}


def test_sampling_estimates_what_watching_every_block_counts(tools):
    sampled = train(tools, HOT_AND_COLD)
    tools.run("./train", env={**EVERY_BLOCK, "RAMET_PROFILE_DIR": "exact/nested"})
    exact = contexts(tools, "exact/nested")
    assert exact["main;hot;get;malloc"].counts == {
        "allocations": 20000,
        "bytes": 960000,
        "accesses": 4000000,
    }
    assert temperatures(sampled) == {"main;hot;get;malloc": "hot", "main;cold;get;malloc": "cold"}
    for stack, context in exact.items():
        assert sampled[stack].counts == pytest.approx(context.counts, rel=0.1)


@pytest.mark.parametrize("flags", ["-g", "-O3 -fPIC"])
def test_bursts_estimate_what_the_late_phases_of_a_long_run_do(tools, flags):
    source = """
        volatile long sink;
        struct Node { Node *next; long value; };
        #define LIST(name) APART Node *name() { Node *first = 0; \\
            for (int i = 0; i < 4000; i++) first = new Node{first, i}; \\
            return first; }
        LIST(walked) LIST(nested) LIST(caught) LIST(fixed)
        APART long walk(Node *n) { long sum = 0; for (; n; n = n->next) sum += n->value; return sum; }
        APART long nest(Node *n) {
            long sum = 0;
            for (; n; n = n->next)
                for (long i = n->value % 3; i < 3; i++) sum += *(volatile long *)&n->value;
            return sum;
        }
        APART void check(Node *n) { if (!n->next) throw n; }
        APART long attempt(Node *n) {
            for (;; n = n->next) try { check(n); } catch (Node *last) { return last->value; }
        }
        APART long stay(Node *n) {
            asm("defined_once:");
            for (; n->next; n = n->next) {}
            return n->value;
        }
        int main() {
            Node *lists[] = {walked(), nested(), caught(), fixed()};
            touch(keep(calloc(1, 1)), 10000000);
            for (int i = 0; i < 200; i++)
                sink = i, keep(lists), printf("%ld\\n",
                    walk(lists[0]) + nest(lists[1]) + attempt(lists[2]) + stay(lists[3]));
        }
    """
    instrument(tools, tools.write("program.cc", PRELUDE + source), *flags.split())
    output = tools.run("./train").stdout
    assert tools.run("./train", env={**EVERY_BLOCK, "RAMET_PROFILE_DIR": "exact"}).stdout == output
    sampled, exact = contexts(tools), contexts(tools, "exact")
    assert len(exact) == 5
    for stack in exact.keys() - {"main;calloc"}:
        assert sampled[stack].counts == pytest.approx(exact[stack].counts, rel=0.3), stack


@pytest.mark.parametrize("kernel", ["hash_cache.c", "order_book.cc"])
def test_one_input_gives_one_profile_and_lto_and_g_give_the_same_frames(tools, kernel):
    source = TESTSUITE / "benchmarks" / "heap" / kernel
    instrument(tools, source)
    for _ in range(3):
        tools.run("./train", "2000")
    assert len(files(tools)) == 3
    assert len({file.read_text() for file in files(tools)}) == 1

    instrument(tools, source, "-flto", "-g")
    tools.run("./train", "2000", env={"RAMET_PROFILE_DIR": "whole"})
    plain, whole = (files(tools, name)[0].read_text() for name in ("profile", "whole"))
    assert plain.split("\ncontext")[0] == whole.split("\ncontext")[0]


def test_constructors_have_the_same_name_with_and_without_lto(tools):
    source = tools.write(
        "app.cc",
        """
        struct C1x { int *p; C1x(); ~C1x(); };
        int *volatile kept;
        __attribute__((noinline)) C1x::C1x() : p(new int) { kept = p; }
        __attribute__((noinline)) C1x::~C1x() { kept = new int; }
        int main() { C1x object; }
        """,
    )
    for directory, flags in (("plain", []), ("whole", ["-flto"])):
        instrument(tools, source, *flags)
        tools.run("./train", env={"RAMET_PROFILE_DIR": directory})
        names = re.findall(r"_ZN3C1x\w+", files(tools, directory)[0].read_text())
        assert set(names) == {"_ZN3C1xC4Ev", "_ZN3C1xD4Ev"}


def test_every_c_allocator_directly_and_through_a_pointer(tools):
    calls = {
        "malloc": "10",
        "calloc": "2, 5",
        "realloc": "kept, 10",
        "reallocarray": "kept, 2, 5",
        "aligned_alloc": "2, 10",
        "memalign": "64, 10",
        "strdup": "text",
        "strndup": "text, 50",
    }
    direct = "".join(f"keep({name}({arguments}));" for name, arguments in calls.items())
    hooked = "".join(
        f"{{ __typeof__({name}) *volatile hook = {name}; keep(hook({arguments})); }}"
        for name, arguments in calls.items()
    )
    source = f"""
        char *volatile text = "123456789";
        int (*volatile align)(void **, size_t, size_t) = posix_memalign;
        void *block;
        APART void direct(void) {{ {direct} if (posix_memalign(&block, 64, 10)) abort(); }}
        APART void hooked(void) {{ {hooked} if (align(&block, 64, 10)) abort(); }}
        int main(void) {{ direct(); hooked(); }}
    """
    for flags in ([], ["-fno-pie", "-no-pie", "-fno-builtin"]):
        found = train(tools, source, *flags)
        # In some versions of glibc these two have one address.
        sizes = Counter()
        for stack, context in found.items():
            sizes[stack.replace(";aligned_alloc", ";memalign")] += context.counts["bytes"]
        assert sizes == {
            f"main;{caller};{name}": 20 if name == "memalign" else 10
            for caller in ("direct", "hooked")
            for name in {*calls, "posix_memalign"} - {"aligned_alloc"}
        }
        files(tools)[0].unlink()


def test_every_operator_new(tools):
    source = """
        struct alignas(128) Wide { char bytes[128]; };
        void *(*volatile hook)(size_t) = operator new;
        APART void hooked() { keep(hook(5)); }
        int main() {
            keep(new int); keep(new int[2]); keep(new Wide); keep(new Wide[2]);
            keep(new (std::nothrow) int); keep(new (std::nothrow) int[2]);
            keep(new (std::nothrow) Wide); keep(new (std::nothrow) Wide[2]);
            hooked();
        }
    """
    found = train(tools, source, "-std=c++17", name="program.cc")
    assert sorted(c.counts["bytes"] for c in found.values()) == [4, 4, 5, 8, 8, 128, 128, 256, 256]
    assert "main;hooked();operator new(unsigned long)" in found


def test_library_functions_count_and_unseen_use_is_never_cold(tools):
    tools.write("library.c", "void outside(char *p) { *p = 1; } void within(char **p) { **p = 1; }")
    tools.write("unit.c", "void inside(char *p) { *p = 1; }")
    tools.compile("-O2", "-c", "library.c")
    source = """
        void outside(char *), within(char **), inside(char *);
        volatile size_t size = 24;
        volatile long sink;
        #define CONTEXT(name, times, use) APART void name(void) { \\
            char *p = strcpy(keep(malloc(32)), "twenty-three characters"); \\
            for (int i = 0; i < times; i++) { p = keep(p); p = kept; use; } }
        char other[32];
        CONTEXT(compared, 100, sink = memcmp(p, other, size))
        CONTEXT(copied, 100, memcpy(other, p, size))
        CONTEXT(measured, 100, sink = strlen(p))
        CONTEXT(printed, 1, snprintf(p, size, "%d", i))
        CONTEXT(passed_inside, 1, inside(p))
        CONTEXT(passed_outside, 1, outside(p))
        CONTEXT(passed_within, 1, within((char *[]){p}))
        int main(void) {
            for (int i = 0; i < 100; i++)
                compared(), copied(), measured(), printed(), passed_inside(), passed_outside(),
                    passed_within();
        }
    """
    assert temperatures(train(tools, source, "library.o", "unit.c")) == {
        "main;compared;malloc": "hot",
        "main;copied;malloc": "hot",
        "main;measured;malloc": "hot",
        "main;printed;malloc": "cold",
        "main;passed_inside;malloc": "cold",
        "main;passed_outside;malloc": "neither",
        "main;passed_within;malloc": "neither",
    }


def test_a_lone_page_that_is_used_in_one_spot_is_hot(tools):
    spots = range(1000, 4000, 64)
    source = "".join(
        f"APART void at{n}(void) {{ touch((char *)keep(malloc(4096)) + {n}, 9000); }}\n"
        for n in spots
    )
    source += f"int main(void) {{ keep(malloc(4096)); {''.join(f'at{n}();' for n in spots)} }}"
    assert Counter(temperatures(train(tools, source)).values()) == {"hot": len(spots), "cold": 1}


def test_a_call_that_never_returns_survives_jump_threading(tools):
    source = """
        struct Guard { ~Guard() { kept = 0; } };
        APART void make(size_t size) { Guard guard; kept = new char[size]; throw size; }
        int main() { try { make(3); } catch (size_t) {} }
    """
    assert list(allocations(train(tools, source, name="program.cc")).values()) == [1]


def test_temporaries_are_not_cold(tools):
    source = """
        APART void hot(void) { touch(keep(malloc(32)), 100); }
        APART void cold(void) { touch(keep(malloc(32)), 1); }
        APART void brief(void) { touch(keep(malloc(32)), 1); free(kept); }
        int main(void) { for (int i = 0; i < 1000; i++) hot(), cold(), brief(); }
    """
    assert temperatures(train(tools, source)) == {
        "main;hot;malloc": "hot",
        "main;cold;malloc": "cold",
        "main;brief;malloc": "neither",
    }


def test_deep_stacks_are_whole_and_recursion_is_folded(tools):
    chain = "".join(f"APART void f{i + 1}(void) {{ f{i}(); }}\n" for i in range(600))
    source = f"""
        APART void f0(void) {{ keep(malloc(1)); }}
        {chain}
        APART void down(int n) {{ keep(malloc(1)); if (n) down(n - 1); keep(0); }}
        int main(void) {{ f600(); down(20000); }}
    """
    assert allocations(train(tools, source, "-fno-ipa-cp")) == {
        ";".join(["main", *(f"f{i}" for i in range(600, -1, -1)), "malloc"]): 1,
        "main;down;malloc": 1,
        "main;down;down;malloc": 1,
        "main;down;down;down;malloc": 1,
        "main;down;down;down;down;malloc": 19998,
    }


def test_endless_tail_calls_need_no_stack(tools):
    source = """
        struct machine { long steps; int (*step[2])(struct machine *); };
        int odd(struct machine *m) { return --m->steps ? m->step[0](m) : !keep(malloc(1)); }
        int even(struct machine *m) { --m->steps; return m->step[1](m); }
        int main(void) { struct machine m = {20000000, {even, odd}}; return even(keep(&m)); }
    """
    instrument(tools, tools.write("program.c", PRELUDE + source))
    tools.run("prlimit", "--as=100000000", "./train")
    assert list(allocations(contexts(tools)).values()) == [1]


def test_longjmp_and_exceptions_leave_no_frames_behind(tools):
    source = """
        #include <setjmp.h>
        jmp_buf back;
        APART void get() { keep(malloc(1)); }
        APART void leave(bool jump) { get(); if (jump) longjmp(back, 1); throw 1; }
        APART void jumper() { for (volatile int i = 0; i < 999; i++) if (setjmp(back)) get(); else leave(true); }
        APART void catcher() { for (int i = 0; i < 999; i++) try { leave(false); } catch (int) { get(); } }
        int main() { jumper(); catcher(); }
    """
    assert allocations(train(tools, source, name="program.cc")) == {
        f"main;{caller}();{middle}get();malloc": 999
        for caller in ("jumper", "catcher")
        for middle in ("", "leave(bool);")
    }


def test_signal_handlers_and_coroutines_may_allocate_and_flush(tools):
    source = """
        #include <signal.h>
        #include <sys/time.h>
        #include <ucontext.h>
        ucontext_t outer, inner;
        void *volatile shared;
        APART void get(void) { touch(keep(malloc(8)), 3); free(kept); }
        void tick(int signal) { touch(shared, 1); ramet_profile_flush(); }
        void coroutine(void) { for (;;) { get(); swapcontext(&inner, &outer); } }
        int main(void) {
            static char stack[1 << 17];
            shared = malloc(8);
            signal(SIGPROF, tick);
            setitimer(ITIMER_PROF, &(struct itimerval){{0, 2000}, {0, 2000}}, 0);
            getcontext(&inner);
            inner.uc_stack = (stack_t){stack, 0, sizeof stack};
            makecontext(&inner, coroutine, 0);
            for (int i = 0; i < 50000; i++) { swapcontext(&outer, &inner); get(); }
        }
    """
    total = sum(allocations(train(tools, source, env=EVERY_BLOCK)).values())
    assert total == pytest.approx(100001, rel=0.01)


def test_each_process_and_image_reports_its_own_work(tools):
    source = """
        #include <sys/wait.h>
        APART void before(void) { keep(malloc(8)); }
        APART void child(void) { touch(kept, 50); keep(malloc(8)); }
        APART void image(void) { keep(malloc(8)); }
        int main(int argc, char **argv) {
            if (argc > 1) return image(), chdir("/");
            before();
            if (!fork()) child(), _exit(0);
            if (!vfork()) _exit(0);
            while (wait(0) > 0) {}
            execl(argv[0], argv[0], "again", NULL);
        }
    """
    found = train(tools, source)
    assert len(files(tools)) == 3
    assert allocations(found) == {f"main;{f};malloc": 1 for f in ("before", "child", "image")}
    assert found["main;before;malloc"].counts["accesses"] == 50


def test_a_flush_outlives_a_kill_and_needs_no_library_otherwise(tools):
    source = """
        #include <signal.h>
        int main(void) {
            keep(malloc(1)); ramet_profile_flush();
            keep(calloc(1, 1)); ramet_profile_flush();
            raise(SIGKILL);
        }
    """
    tools.compile("-O2", INCLUDE, tools.write("program.c", PRELUDE + source))
    instrument(tools, "program.c")
    tools.run("./train", check=False)
    assert len(files(tools)) == 1
    assert allocations(contexts(tools)) == {"main;malloc": 1, "main;calloc": 1}


def test_libraries_come_and_go_in_a_host_that_is_not_instrumented(tools):
    for name in "ab":
        text = f"APART void *{name}(void) {{ return malloc(9); }} void *get(void) {{ return {name}(); }}"
        source = tools.write(f"{name}.c", PRELUDE + text)
        instrument(tools, source, "-shared", "-fPIC", output=f"{name}.so")
    host = """
        #include <dlfcn.h>
        int main(void) {
            for (int i = 0; i < 6; i++) {
                void *library = dlopen(i % 2 ? "./a.so" : "./b.so", RTLD_NOW | (i % 3 ? 0 : RTLD_DEEPBIND));
                free(((void *(*)(void))dlsym(library, "get"))());
                dlclose(library);
            }
        }
    """
    tools.compile(INCLUDE, tools.write("host.c", PRELUDE + host), "-ldl")
    tools.run("./a.out")
    assert allocations(contexts(tools)) == {"get;a;malloc": 3, "get;b;malloc": 3}


def test_a_block_freed_out_of_sight_gets_no_accesses_of_the_next(tools):
    library = """
        #include <stdlib.h>
        void *held;
        void *recycle(int resize) { free(resize ? realloc(held, 5000) : held); return malloc(40); }
    """
    tools.compile("-O2", "-c", tools.write("library.c", library))
    source = """
        extern void *held, *recycle(int);
        int main(void) { for (int i = 0; i < 50; i++) { held = malloc(40); touch(recycle(i % 2), 99); } }
    """
    assert train(tools, source, "library.o")["main;malloc"].counts["accesses"] == 0


def test_the_programs_own_operator_new_is_seen_through(tools):
    own = """
        #include <cstdlib>
        void *operator new(size_t size) { return (char *)malloc(size + 16) + 16; }
        void operator delete(void *) noexcept {}
    """
    tools.write("own.cc", own)
    found = train(tools, "int main() { touch(keep(new long), 7); }", "own.cc", name="program.cc")
    assert {stack: context.counts["accesses"] for stack, context in found.items()} == {
        "main;operator new(unsigned long);malloc": 7
    }


@pytest.mark.parametrize("flags", ["-static", "-fsanitize=address", "-O3 -flto", "-Os", "-O1"])
def test_other_builds_agree(tools, flags):
    found = train(tools, HOT_AND_COLD, *flags.split(), env={"ASAN_OPTIONS": "detect_leaks=0"})
    assert temperatures(found) == {"main;hot;get;malloc": "hot", "main;cold;get;malloc": "cold"}


def test_mistakes_get_messages(tools):
    source = tools.write("odd name%.c", PRELUDE + HOT_AND_COLD)
    assert "needs" in tools.compile("-O0", *plugin("profile-generate"), source).stderr

    instrument(tools, source)
    tools.write("file", "")
    result = tools.run("./train", env={"RAMET_PROFILE_DIR": "file/x", "RAMET_SAMPLE_BYTES": "4k"})
    assert "cannot write a profile in" in result.stderr
    assert "file/x: Not a directory" in result.stderr
    assert "ignoring RAMET_SAMPLE_BYTES=4k" in result.stderr
    tools.run("./train")
    assert len(contexts(tools)) == 2


@pytest.mark.parametrize("interval", ["", "1"])
def test_threads_lose_no_allocation(tools, interval):
    instrument(tools, STRESS, "-pthread")
    tools.run("./train", env={"RAMET_SAMPLE_BYTES": interval})
    made = sum(n for stack, n in allocations(contexts(tools)).items() if "strdup" not in stack)
    assert made == 6 * (12 * 3000 + 16 * 50 + 500)


@pytest.mark.parametrize("sanitizer", ["address,undefined", "thread"])
def test_the_profiler_is_clean_under_sanitizers(tools, sanitizer):
    flags = ["-O1", "-g", f"-fsanitize={sanitizer}", "-fno-sanitize-recover=all", "-D_GNU_SOURCE"]
    only_shared = ("early", "interpose")
    runtime = [file for file in (RUNTIME / "profiler").glob("*.c") if file.stem not in only_shared]
    tools.compile(*flags, *plugin("profile-generate=profile"), "-c", STRESS)
    tools.compile(*flags, "stress.o", *runtime, "-pthread")
    # The sanitizers' own allocators do not survive a fork among threads.
    tools.run("setarch", "-R", "./a.out", "no-fork", env={"RAMET_SAMPLE_BYTES": "500"})
    assert contexts(tools)


def test_try_runs_the_whole_cycle(tools):
    source = TESTSUITE / "benchmarks" / "heap" / "order_book.cc"
    environment = {"RAMET_PREFIX": str(PREFIX)}
    result = tools.run(ROOT / "scripts" / "try", "--heap", source, "--", "2000", env=environment)
    assert "The outputs match" in result.stdout
    assert "hints are in effect" in result.stderr
    assert not re.search(r"(hot|cold) +0 bytes", result.stderr)
