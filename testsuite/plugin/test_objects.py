"""Constants that travel in objects: behind pointers, in containers, in bits and across threads."""

import pytest
from toolchain import STRESS, TESTSUITE, plugin

PRELUDE = """
#include <stdlib.h>
#define APART __attribute__((noinline)) static
static volatile unsigned rounds = 1000;
#define DIVIDE(divisor) \\
    unsigned total = 0; \\
    for (unsigned i = 0, n = rounds; i < n; i++) total += i / (divisor); \\
    return total
#define MAIN(sum) int main(int argc, char **argv) { return (sum) != 70929; }
"""

# Each divides by 7, and has the remark that must say so.
CASES = {
    "nested.c": (
        "s->inner->divisor = 7",
        """
        struct inner { unsigned divisor; };
        struct outer { struct inner *inner; };
        APART unsigned sum(const struct outer *s) { DIVIDE(s->inner->divisor); }
        APART struct outer *make(unsigned d)
        {
            struct outer *s = malloc(sizeof *s);
            if (!s || !(s->inner = malloc(sizeof *s->inner))) { free(s); return NULL; }
            s->inner->divisor = d;
            return s;
        }
        APART unsigned run(void) { struct outer *s = make(7); return s ? sum(s) : 0; }
        MAIN(run())
        """,
    ),
    "optional.c": (
        "given[0] = 7",
        """
        APART unsigned sum(const unsigned *given) { DIVIDE(given ? *given : 3); }
        APART unsigned run(void) { unsigned d = 7; return sum(&d); }
        MAIN(run())
        """,
    ),
    "shared.c": (
        "j->divisor = 7",
        """
        struct job { unsigned divisor; };
        __attribute__((noipa)) struct job *find(void) { static struct job j; return &j; }
        APART unsigned sum(const struct job *j) { unsigned d = j->divisor; DIVIDE(d); }
        APART unsigned run(struct job *j) { j->divisor = 7; return sum(j); }
        MAIN(run(find()))
        """,
    ),
    "bit_field.c": (
        "o[byte 0] = 0x70 in the bits 0xf0",
        """
        struct options { unsigned verbose : 4, divisor : 4; };
        APART unsigned sum(const struct options *o) { DIVIDE(o->divisor + o->verbose / 8); }
        APART unsigned run(int v) { struct options o = {v, 7}; return sum(&o); }
        MAIN(run(argc))
        """,
    ),
    "flags.c": (
        "flags = 0x2 in the bits",
        """
        APART unsigned sum(unsigned flags) { DIVIDE(flags & 2 ? 7 : flags); }
        MAIN(sum(2 | (rounds & 5)))
        """,
    ),
    "vector.cc": (
        "_M_start[1] = 7",
        """
        #include <vector>
        APART unsigned sum(const std::vector<unsigned> &v) { DIVIDE(v.back()); }
        MAIN(sum({3, 7}))
        """,
    ),
    "members.cc": (
        "s->divisor = 7",
        """
        #include <map>
        #include <mutex>
        #include <string>
        struct S { std::string name; std::map<int, int> seen; std::mutex lock; unsigned divisor; };
        APART unsigned sum(S &s)
        {
            std::lock_guard<std::mutex> held(s.lock);
            s.name += 'a';
            DIVIDE(s.divisor);
        }
        APART unsigned run(const char *name) { S s{name, {}, {}, 7}; return sum(s); }
        MAIN(run(*argv))
        """,
    ),
    "member_pointer.cc": (
        "u->divisor = 7",
        """
        struct Unit { unsigned divisor; unsigned get() const { return divisor; } };
        APART unsigned sum(const Unit &u, unsigned (Unit::*get)() const)
        {
            (u.*get)();
            DIVIDE(u.divisor);
        }
        MAIN(sum(Unit{7}, &Unit::get))
        """,
    ),
    "second_base.cc": (
        "specialized Both::sum for",
        """
        struct First { virtual ~First() {} long padding = 1; };
        struct Second { virtual unsigned sum() const = 0; };
        struct Both : First, Second {
            unsigned divisor = 7;
            __attribute__((noinline)) unsigned sum() const override { DIVIDE(divisor); }
        };
        APART unsigned run(const Second &s) { return s.sum(); }
        MAIN(run(Both()))
        """,
    ),
    "local_static.cc": (
        "v = a pointer into divisors",
        """
        #include <vector>
        APART unsigned sum(const std::vector<unsigned> &v) { DIVIDE(v[1]); }
        unsigned run() { static const std::vector<unsigned> divisors{3, 7}; return sum(divisors); }
        MAIN(run())
        """,
    ),
    "startup.cc": (
        "v = a pointer into divisors",
        """
        #include <vector>
        static const std::vector<unsigned> divisors{3, 7};
        APART unsigned sum(const std::vector<unsigned> &v) { DIVIDE(v[1]); }
        MAIN(sum(divisors))
        """,
    ),
    "registry.cc": (
        "table[1] = 7",
        """
        static unsigned table[4], count;
        APART void add(unsigned divisor) { table[count++] = divisor; }
        APART unsigned sum() { DIVIDE(table[count - 1]); }
        MAIN((add(3), add(7), sum()))
        """,
    ),
    "thread.c": (
        "specialized sum for divisor = 7",
        """
        #include <pthread.h>
        static unsigned result;
        APART unsigned divide(size_t divisor) { DIVIDE(divisor); }
        static void *sum(void *divisor) { result = divide((size_t)divisor); return NULL; }
        APART unsigned run(void)
        {
            pthread_t thread;
            return pthread_create(&thread, NULL, sum, (void *)7) || pthread_join(thread, NULL) ? 0 : result;
        }
        MAIN(run())
        """,
    ),
    "team.c": (
        "specialized sum._omp_fn.0 for",
        """
        APART unsigned sum(unsigned divisor)
        {
            unsigned total = 0, n = rounds;
            #pragma omp parallel for num_threads(2) reduction(+ : total)
            for (unsigned i = 0; i < n; i++) total += i / divisor;
            return total;
        }
        MAIN(sum(7))
        """,
    ),
    "scratch.c": (
        "moved these 28 bytes to the stack",
        """
        APART void fill(unsigned *block, unsigned n) { for (unsigned i = 0; i < n; i++) block[i] = n; }
        APART unsigned sum(unsigned n)
        {
            unsigned *block = malloc(n * sizeof *block);
            fill(block, n);
            unsigned divisor = block[rounds % n];
            free(block);
            DIVIDE(divisor);
        }
        MAIN(sum(7))
        """,
    ),
}


def remarks_of(tools, source, *arguments):
    flags = ["-O2", "-fchecking", "-fopenmp", "-fopt-info-ipa-optimized-missed"]
    remarks = tools.compile(*flags, *plugin(*arguments), source, "-o", "program").stderr
    tools.run("./program")
    return remarks


@pytest.mark.parametrize("name", CASES)
def test_the_constant_is_found(tools, name):
    remark, code = CASES[name]
    remarks = remarks_of(tools, tools.write(name, PRELUDE + code), *STRESS).splitlines()
    assert any(remark in line and "optimized:" in line for line in remarks), remarks


def test_threads_of_a_team_do_not_rely_on_what_they_write(tools):
    code = """
        #include <omp.h>
        APART unsigned share(const unsigned *size) { return 1200 / *size; }
        int main(void)
        {
            unsigned size = 2, wrong = 0;
            #pragma omp parallel num_threads(2) reduction(+ : wrong)
            if (omp_get_thread_num()) {
                #pragma omp barrier
                wrong += share(&size) != 400;
            } else {
                size = 3;
                #pragma omp barrier
            }
            return wrong;
        }
    """
    remarks_of(tools, tools.write("a.c", PRELUDE + code), "stress")


def test_a_nested_loss_is_explained(tools):
    code = """
        struct inner { unsigned divisor; };
        struct outer { struct inner *inner; };
        __attribute__((noipa)) void show(struct inner *i) {}
        APART unsigned sum(const struct outer *s) { DIVIDE(s->inner->divisor); }
        APART unsigned run(void) { struct inner i = {7}; struct outer s = {&i}; show(&i); return sum(&s); }
        struct log { unsigned divisor; char text[8]; };
        APART unsigned put(struct log *l, long at) { *(l->text + at) = 1; DIVIDE(l->divisor); }
        APART unsigned other(long at) { struct log l = {7}; put(&l, at); return put(&l, at); }
        MAIN((run() + other(argc)) / 2)
    """
    remarks = remarks_of(tools, tools.write("a.c", PRELUDE + code))
    assert "the address of i in run escapes here, so sum cannot rely on its fields" in remarks
    assert "this store may hit any part of l in other, so put cannot rely" in remarks


EVERYDAY = sorted((TESTSUITE / "benchmarks" / "everyday").iterdir())


@pytest.mark.parametrize("source", EVERYDAY, ids=lambda path: path.stem)
def test_everyday_program(tools, source):
    tools.compile("-O2", "-fopenmp", source, "-o", "plain")
    flags = ["-O2", "-fopenmp", "-fchecking", "-fopt-info-ipa-optimized", *plugin()]
    assert ": specialized " in tools.compile(*flags, source, "-o", "program").stderr
    assert tools.run("./program").stdout == tools.run("./plain").stdout
