"""The values and heat that training records, and how a later build finds them again."""

import re
from collections import Counter

import pytest
from toolchain import RAMET, pkg_config, plugin

FILTER = """
#include <stdio.h>
#include <stdlib.h>
#define APART __attribute__((noinline))
struct filter { int taps, divisor; };
int data[256];
APART static int run(const struct filter *filter, int start)
{
    int sum = 0;
    for (int i = 0; i < 200; i++)
        for (int tap = 0; tap < filter->taps; tap++)
            sum += (data[i + tap] + start) / filter->divisor;
    return sum;
}
volatile int three = 3, seven = 7;
"""

STEADY = """
int main(int argc, char **argv)
{
    struct filter filter = {three, argc > 1 ? atoi(argv[1]) : seven};
    long sum = 0;
    for (int i = 0; i < 5000; i++)
        sum += run(&filter, i);
    printf("%ld\\n", sum);
}
"""


def instrument(tools, *arguments, output="train"):
    libraries = pkg_config("--libs", "ramet-profile")
    flags = plugin("profile-generate=profile", "stress")  # watch all, whatever it would save
    tools.compile("-O2", "-fchecking", *flags, *arguments, "-o", output, *libraries)


def train(tools, text, *flags, name="app.c"):
    instrument(tools, tools.write(name, text).name, *flags)
    return tools.run("./train").stdout


def merged(tools):
    return tools.run(RAMET, "merge", "profile").stdout


def calls_by_value(tools, subject):
    found = Counter()
    for calls, rest in re.findall(r"values(?! at).* calls=(\d+)(.*)", merged(tools)):
        found[dict(word.split("=") for word in rest.split()).get(subject)] += int(calls)
    return found


def heat(tools, function):
    return re.search(rf"function {function} .*\n  heat (.*)", merged(tools))[1]


def rebuild(tools, *flags, source="app.c"):
    """Returns the diagnostics.  Nothing of Ramet's is linked."""
    use = plugin("profile-use=profile")
    return tools.compile("-O2", "-fchecking", "-fopt-info-ipa", *use, *flags, source).stderr


@pytest.mark.parametrize("flags", [[], ["-flto", "-g"], ["-static"]])
def test_values_and_heat_are_recorded_and_used_without_a_runtime(tools, flags):
    expected = train(tools, FILTER + STEADY, *flags)
    assert calls_by_value(tools, "arg1+4:4") == {"7": pytest.approx(5000, rel=0.1)}
    assert re.fullmatch(r"calls=5000 loop\d=1005000", heat(tools, "run"))
    remarks = rebuild(tools, "-Werror", *flags)
    assert "filter->divisor = 7" in remarks
    assert tools.run("./a.out").stdout == expected


def test_it_composes_with_gccs_own_profile(tools):
    expected = train(tools, FILTER + STEADY, "-fprofile-generate", "-dumpbase", "app")
    remarks = rebuild(tools, "-Werror", "-fprofile-use", "-dumpbase", "app")
    assert "filter->divisor = 7" in remarks
    assert tools.run("./a.out").stdout == expected


@pytest.mark.parametrize(
    ("choice", "share"), [("i % 2", 1 / 2), ("i % 4 == 0", 1 / 4), ("i >= 15000", 1 / 4)]
)
def test_cycles_and_phases_get_their_shares(tools, choice, share):
    train(tools, FILTER + STEADY.replace("5000", "20000").replace(
        "sum += run(&filter, i);", f"filter.divisor = {choice} ? -5 : 7, sum += run(&filter, i);"
    ))  # fmt: skip
    found = calls_by_value(tools, "arg1+4:4")
    assert found["-5"] / found.total() == pytest.approx(share, abs=0.17)


def test_a_long_run_estimates_brief_sites_and_misses_no_other_call(tools):
    parts = "".join(f"PART({i}) " for i in range(12))
    calls = "".join(f"sum += part{i}(i, i < 2000000 ? seven : three); " for i in range(12))
    train(tools, FILTER + f"""
    #define PART(k) APART static int part##k(unsigned n, unsigned d) {{ return (n + k) / d; }}
    {parts} PART(99)
    int main(void)
    {{
        unsigned sum = 0;
        for (int i = 0; i < 3000000; i++) {{
            {calls}
            if (i % 300000 == 299999)
                sum += run(&(struct filter){{three, seven}}, sum) + part99(sum, i * 977);
        }}
        data[0] = sum;
    }}
    """)  # fmt: skip
    assert calls_by_value(tools, "arg1+4:4")["7"] == 10
    divisors = calls_by_value(tools, "arg2")
    assert divisors["7"] == pytest.approx(12 * 2000000, rel=0.2)
    assert divisors["3"] == pytest.approx(12 * 1000000, rel=0.3)
    assert not divisors.keys() & {str(i * 977) for i in range(299999, 3000000, 300000)}


def test_a_watched_object_is_still_specialized_for(tools):
    source = tools.write("app.c", FILTER + """
    int main(int argc, char **argv)
    {
        struct filter filter = {3, 7};
        return run(&filter, argc) + run(&(struct filter){three, seven}, argc);
    }
    """)  # fmt: skip
    flags = plugin("profile-generate", "stress")
    remarks = tools.compile("-O2", "-fopt-info-ipa", "-c", *flags, source).stderr
    assert "filter->divisor = 7" in remarks


def test_a_field_that_cannot_be_read_is_left_out(tools):
    text = """
    #include <errno.h>
    int main(void)
    {
        struct filter filter = {three, seven}, *chosen = &filter;
        errno = 0;
        for (int i = 0; i < 30; i++, chosen = i < 10 ? &filter : (struct filter *)(i % 2 * 64L))
            data[0] += run(chosen, i < 10 ? i : -1) & 1;
        return errno;
    }
    """
    train(tools, FILTER.replace("i < 200", "i < 200 && start >= 0") + text)
    assert calls_by_value(tools, "arg1+4:4") == {"7": 10, None: 20}


def test_globals_floats_and_function_pointers_at_an_entry(tools):
    train(tools, """
        unsigned divisor, data[100];
        static unsigned five(void) { return 5; }
        static unsigned apply(unsigned (*step)(void), float scale)
        {
            unsigned sum = 0;
            for (int i = 0; i < 100; i++)
                sum += (step ? step() : 1) / divisor + (scale > 1 ? data[i] / 3 : 5);
            return sum;
        }
        unsigned (*volatile entry)(unsigned (*)(void), float) = apply;
        int main(void)
        {
            divisor = 9;
            for (int i = 0; i < 40; i++)
                entry(i < 30 ? five : 0, 2);
        }
    """)  # fmt: skip
    assert calls_by_value(tools, "arg1") == {"&five@app.c": 30, "null": 10}
    assert calls_by_value(tools, "global:divisor+0:4") == {"9": 40}
    assert calls_by_value(tools, "arg2") == {str(0x40000000): 40}


def test_loops_that_are_left_by_exit_or_a_throw_and_functions_that_never_run(tools):
    train(tools, """
        #include <stdlib.h>
        volatile int seven = 7, sink;
        __attribute__((noipa)) void step(int i) { if (i == 99) throw i; if (i == 1049) exit(0); }
        #define LOOP(name) extern "C" __attribute__((noinline)) void name(int i, int divisor) \\
            { for (;; i++) { if (sink < 0) break; sink = i / divisor + i % (divisor + 1); step(i); } }
        LOOP(thrown) LOOP(exited) LOOP(unused)
        int main()
        {
            try { thrown(0, seven); } catch (int) {}
            exited(1000, seven);
            unused(0, seven);
        }
    """, name="app.cc")  # fmt: skip
    assert heat(tools, "thrown") == "calls=1 loop1=100"
    assert heat(tools, "exited") == "calls=1 loop1=50"
    assert heat(tools, "unused") == "calls=0 loop1=0"


def test_a_forked_child_reports_only_its_own_calls(tools):
    train(tools, FILTER + """
    #include <sys/wait.h>
    #include <unistd.h>
    APART static void work(int calls, int divisor)
    {
        struct filter filter = {three, divisor + seven};
        while (calls--)
            data[0] += run(&filter, calls) & 1;
    }
    int main(void) { work(1000, 0); if (fork() == 0) work(20, 1); wait(0); }
    """)  # fmt: skip
    assert heat(tools, "run").startswith("calls=1020 ")
    assert calls_by_value(tools, "arg1+4:4")["8"] == 20


def test_libraries_that_are_unloaded_and_threads_keep_their_counts(tools):
    entry = (
        "void *work(void *_) { struct filter f = {three, seven}; data[0] = run(&f, 0); return _; }"
    )
    instrument(tools, tools.write("lib.c", FILTER + entry), "-shared", "-fPIC", output="lib.so")
    train(tools, """
        #include <dlfcn.h>
        #include <pthread.h>
        int main(void)
        {
            for (int i = 0; i < 5; i++) {
                void *library = dlopen("./lib.so", RTLD_NOW);
                pthread_t thread;
                pthread_create(&thread, 0, dlsym(library, "work"), 0);
                pthread_join(thread, 0);
                dlclose(library);
            }
        }
    """)  # fmt: skip
    assert heat(tools, "run").startswith("calls=5 ")
    assert calls_by_value(tools, "arg1+4:4") == {"7": 5}


def test_shifted_lines_still_match_and_a_lost_call_gets_a_warning(tools):
    train(tools, FILTER + STEADY)
    tools.write("app.c", FILTER + STEADY.replace("long sum", "\n\nputs(*argv);\nlong sum"))
    assert "filter->divisor = 7" in rebuild(tools, "-Werror")
    tools.write("app.c", (FILTER + STEADY).replace("run(", "walk("))
    assert "is stale: only 0% of the profiled calls match app.c" in rebuild(tools)


def test_values_of_another_program_are_not_called_stale(tools):
    train(tools, FILTER + STEADY, name="server.c")
    tools.write("app.c", "int main(void) {}")
    assert "is of other programs" in rebuild(tools, "-flto")


def test_a_profile_written_by_hand(tools):
    tools.write("app.c", FILTER + STEADY)
    tools.write("profile", """
        ramet-profile 1
        function main
          call 1 5:16 run
        values 1 calls=100000 arg1+0:4=3 arg1+4:4=11 arg9=1 arg2=null global:gone+0:4=1
        end
    """)  # fmt: skip
    assert "filter->divisor = 11" in rebuild(tools, "-Werror")
    tools.compile("-O2", "app.c", "-o", "plain")
    for divisor in ("11", "4"):
        assert tools.run("./a.out", divisor).stdout == tools.run("./plain", divisor).stdout


def test_show_lists_the_steady_values_and_the_counts(tools):
    varied = "".join(f"values 1 calls=10 arg1={i} arg2=7 arg3=&_Z1gv\n" for i in range(9))
    tools.write("profile", f"""ramet-profile 1
function main app.c 10
call 1 2:5 run
{varied}values 1 calls=30 arg1=99 arg2=-1 arg3=null
function run app.c 1
heat calls=120 loop1=4000 loop3=500
end
""")  # fmt: skip
    assert [
        " ".join(line.split())
        for line in tools.run(RAMET, "show", "profile").stdout.split("\n")
        if line
    ] == [
        "values: 120 calls of run",
        "main at app.c:12:5",
        "75.0% arg2=7 arg3=&g()",
        "25.0% arg2=-1 arg3=null",
        "varying: arg1",
        "calls iterations function",
        "120 4500 run",
    ]
