"""Clones for values, trained on a harmless run and then given one that breaks what they assume."""

import platform

import pytest
from toolchain import pkg_config, plugin

PRELUDE = """
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#define APART __attribute__((noinline))
struct format { unsigned radix; unsigned char shift; unsigned long written; unsigned late; };
static struct format *volatile shared;
static volatile unsigned ten = 10;
static unsigned char buffer[256];
static int hostile;
static unsigned long round_of(struct format *f, int round);
int main(int argc, char **argv)
{
    unsigned long sum = 0;
    hostile = argc > 1;
    shared = (struct format *)calloc(1, sizeof *shared);
    for (int round = 0; round < 2000; round++) {
        struct format *f = shared;
        f->radix = ten;
        f->shift = ten / 5;
        f->late = ten + 3;
        sum = sum * 31 + round_of(f, round);
    }
    printf("%lu\\n", sum);
}
/* In a hostile run, now and then the format's own bytes. */
static unsigned char *target(struct format *f, int round)
{
    return hostile && round % 7 == 0 ? (unsigned char *)f + round % 5 : buffer;
}
"""

CASES = {
    "byte_store": """
        APART static unsigned long work(const struct format *f, unsigned char *out, int n)
        {
            unsigned long sum = 0;
            for (int i = 0; i < n; i++) {
                sum += 1000u * i / f->radix % f->radix << f->shift;
                *out = i % 5 + 1;
            }
            return sum;
        }
        static unsigned long round_of(struct format *f, int round)
        {
            return work(f, target(f, round), 50 + round % 9);
        }
    """,
    "copy": """
        APART static unsigned long work(const struct format *f, unsigned char *out, int n)
        {
            unsigned long sum = 0;
            for (int i = 0; i < n; i++) {
                sum += 1000u * i / f->radix % f->radix;
                memcpy(out, "\\3\\1\\1", i % 3);
            }
            return sum;
        }
        static unsigned long round_of(struct format *f, int round)
        {
            return work(f, target(f, round), 50 + round % 9);
        }
    """,
    "callee_changes_and_restores": """
        APART static unsigned inner(const struct format *f, unsigned char *out, unsigned *seen)
        {
            unsigned char old = *out;
            *out = 3;
            if (f->radix != 10)
                *seen = 5;
            unsigned result = 99999 / f->radix;
            *out = old;
            return result;
        }
        APART static unsigned long work(const struct format *f, unsigned char *out, int n)
        {
            unsigned long sum = 0;
            unsigned seen = 1;
            for (int i = 0; i < n; i++)
                sum += 1000u * i / f->radix % f->radix + inner(f, out, &seen);
            return sum / seen;
        }
        static unsigned long round_of(struct format *f, int round)
        {
            return work(f, target(f, round), 50 + round % 9);
        }
    """,
    "another_thread": """
        static void *change(void *f) { ((struct format *)f)->radix = 3; return 0; }
        APART static unsigned long work(struct format *f, int when, int n)
        {
            unsigned long sum = 0;
            for (int i = 0; i < n; i++) {
                sum += 1000u * i / f->radix % f->radix;
                if (__builtin_expect_with_probability(i == when, 0, 0.9999)) {
                    pthread_t thread;
                    pthread_create(&thread, 0, change, shared);
                    pthread_join(thread, 0);
                }
            }
            return sum;
        }
        static unsigned long round_of(struct format *f, int round)
        {
            return work(f, hostile && round % 100 == 0 ? 20 : -1 - round, 50 + round % 9);
        }
    """,
    "null_with_nothing_to_do": """
        APART static unsigned long work(const struct format *f, int n)
        {
            unsigned long sum = 0;
            for (int i = 0; i < n; i++)
                sum += 1000u * i / f->radix;
            return sum;
        }
        static unsigned long round_of(struct format *f, int round)
        {
            int is_idle = hostile && round % 3 == 0;
            return work(is_idle ? NULL : f, is_idle ? -(round % 2) : 50 + round % 9);
        }
    """,
    "short_object": """
        APART static unsigned long work(const struct format *f, int n)
        {
            unsigned long sum = 0;
            for (int i = 0; i < n; i++)
                sum += f->radix == 10 ? 1000u * i / f->late % f->late : i / f->radix;
            return sum;
        }
        static unsigned long round_of(struct format *f, int round)
        {
            static char *pages;
            if (!pages) {
                pages = mmap(0, 1 << 17, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
                mprotect(pages + (1 << 16), 1 << 16, PROT_NONE);
            }
            if (hostile) {
                f = (struct format *)(pages + (1 << 16) - 8);
                f->radix = 4;
            }
            return work(f, 50 + round % 9);
        }
    """,
    "exported_global": """
        unsigned modulus;
        APART static unsigned long work(unsigned *out, int n)
        {
            unsigned long sum = 0;
            for (int i = 0; i < n; i++) {
                sum += 1000u * i / modulus % modulus;
                *out = i + 1;
            }
            return sum;
        }
        static unsigned long round_of(struct format *f, int round)
        {
            modulus = f->radix;
            return work(hostile && round % 7 == 0 ? &modulus : &f->late, 50 + round % 9);
        }
    """,
    "aliased_global": """
        unsigned modulus;
        extern unsigned other_name __attribute__((alias("modulus")));
        APART static unsigned long by_other_name(int n)
        {
            unsigned long sum = 0;
            for (int i = 0; i < n; i++)
                sum += 1000u * i / other_name % other_name;
            return sum;
        }
        APART static unsigned long work(int when, int n)
        {
            unsigned long sum = 0;
            for (int i = 0; i < n; i++) {
                sum += 1000u * i / modulus % modulus;
                if (i == when)
                    other_name = 3;
            }
            return sum;
        }
        static unsigned long round_of(struct format *f, int round)
        {
            modulus = f->radix;
            unsigned long sum = by_other_name(50 + round % 9);
            return sum + work(hostile ? round % 20 : -1 - round, 50 + round % 9);
        }
    """,
    "count_narrowed_by_the_callee": """
        APART static unsigned long work(f, n) const struct format *f; unsigned char n;
        {
            unsigned long sum = 0;
            for (int i = 0; i < n; i++)
                sum += 1000u * i / f->radix;
            return sum;
        }
        static unsigned long round_of(struct format *f, int round)
        {
            int is_idle = hostile && round % 3 == 0;
            return work(is_idle ? NULL : f, is_idle ? 256 * round : 50 + round % 19);
        }
    """,
    "through_a_pointer": """
        static unsigned twice(unsigned v) { return 2 * v; }
        static unsigned thrice(unsigned v) { return 3 * v; }
        static unsigned long work(unsigned (*step)(unsigned), const struct format *f, int n)
        {
            unsigned long sum = 0;
            for (int i = 0; i < n; i++)
                sum += step(i) % f->radix;
            return sum;
        }
        static __typeof__(work) *volatile hook = work;
        static unsigned (*volatile steps[2])(unsigned) = {twice, thrice};
        static unsigned long round_of(struct format *f, int round)
        {
            f->radix += hostile && round % 3 == 0;
            return hook(steps[hostile && round % 2], f, 50 + round % 9);
        }
    """,
}
if platform.machine() == "x86_64":
    CASES["store_through_a_segment"] = """
        #include <asm/prctl.h>
        #include <sys/syscall.h>
        #include <unistd.h>
        APART static unsigned long work(const struct format *f, __seg_gs unsigned char *out, int n)
        {
            unsigned long sum = 0;
            for (int i = 0; i < n; i++) {
                sum += 1000u * i / f->radix % f->radix;
                *out = i % 5 + 1;
            }
            return sum;
        }
        static unsigned long round_of(struct format *f, int round)
        {
            syscall(SYS_arch_prctl, ARCH_SET_GS, target(f, round));
            return work(f, (__seg_gs unsigned char *)(ten - 10ul), 50 + round % 9);
        }
    """


def train_and_rebuild(tools, source, flags, generate=(), use=()):
    libraries = pkg_config("--libs", "ramet-profile")
    tools.compile(*flags, *generate, *plugin("profile-generate=prof"), source, *libraries)
    tools.run("./a.out")
    return tools.compile(*flags, *use, *plugin("profile-use=prof"), "-fopt-info-ipa", source).stderr


def assert_same_as_plain(tools, *sources):
    tools.compile("-O0", *sources, "-o", "plain")
    for arguments in [[], ["hostile"]]:
        assert tools.run("./a.out", *arguments).stdout == tools.run("./plain", *arguments).stdout


@pytest.mark.parametrize("flags", ["-O2 -g", "-O3 -flto"])
@pytest.mark.parametrize("name", CASES)
def test_a_guarded_clone_survives_a_hostile_run(tools, name, flags):
    source = tools.write("a.c", PRELUDE + CASES[name])
    remarks = train_and_rebuild(tools, source, [*flags.split(), "-fchecking"])
    assert "specialized work for" in remarks
    assert_same_as_plain(tools, source)


def test_a_replaced_operator_new_may_change_a_guarded_global(tools):
    tools.write(
        "new.cc",
        """
        #include <cstdlib>
        unsigned modulus;
        void *operator new(std::size_t size) { modulus = 3; return std::malloc(size); }
        """,
    )
    source = tools.write(
        "a.cc",
        """
        #include <cstdio>
        extern unsigned modulus;
        static volatile unsigned ten = 10;
        int *kept;
        __attribute__((noinline)) static unsigned work(int when, int n)
        {
            unsigned sum = 0;
            for (int i = 0; i < n; i++) {
                sum += 1000u * i / modulus % modulus;
                if (__builtin_expect_with_probability(i == when, 0, 0.9999))
                    kept = new int;
            }
            return sum;
        }
        int main(int argc, char **)
        {
            unsigned sum = 0;
            for (int round = 0; round < 2000; round++) {
                modulus = ten;
                sum += work(argc > 1 ? round % 20 : -1 - round, 50 + round % 9);
            }
            std::printf("%u\\n", sum);
        }
        """,
    )
    tools.compile("-c", "new.cc")
    # From version 15 on, GCC itself assumes that no such operator exists, unless it is told.
    allowance = ["-fno-assume-sane-operators-new-delete"]
    if tools.compile(*allowance, "-c", "new.cc", check=False).returncode:
        allowance = []
    assert "specialized work" in train_and_rebuild(tools, source, ["-O2", *allowance, "new.o"])
    assert_same_as_plain(tools, source, "new.o")


def test_it_composes_with_gccs_profile(tools):
    source = tools.write("a.c", PRELUDE + CASES["through_a_pointer"])
    remarks = train_and_rebuild(
        tools, source, ["-O2", "-fchecking"], ["-fprofile-generate"], ["-fprofile-use"]
    )
    assert "work for step = twice" in remarks

    assert_same_as_plain(tools, source)


def test_measured_heat_steers_static_clones(tools):
    source = tools.write(
        "a.c",
        """
        #define SCALE(name) __attribute__((noinline)) static unsigned name(unsigned d, unsigned n) \\
            { unsigned sum = 0; while (n--) sum += n / d; return sum; }
        SCALE(long_loop)
        SCALE(never_run)
        static volatile unsigned many = 1000000;
        int main(int argc, char **argv)
        {
            if (argc > 5)
                return never_run(7, many) + never_run(argc, many);
            return long_loop(7, many) + long_loop(argc, 1) == 0;
        }
        """,
    )
    remarks = train_and_rebuild(tools, source, ["-O2"])
    assert "specialized long_loop for d = 7" in remarks
    assert "specialized never_run" not in remarks
