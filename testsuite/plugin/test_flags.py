"""Ramet beside GCC's other flags and attributes."""

import platform

import pytest
from harness.generator import generate
from harness.installation import debian_source
from toolchain import CC, STRESS, plugin

# Constants in arguments, a struct, a table and a callback, with integer and floating-point work.
SUBJECT = r"""
    #include <stdio.h>
    #ifndef ATTRIBUTES
    #define ATTRIBUTES
    #endif
    struct filter { int taps, divisor; const int *weights; int (*finish)(int); long calls; };
    static const int smooth[] = {1, 2, 1}, sharp[] = {-1, -1, 6, -1, -1};
    static int clamp(int x) { return x < 0 ? 0 : x; }
    static int negate(int x) { return -x; }

    __attribute__((noinline)) static void
    filter_init(struct filter *f, const int *weights, int taps, int (*finish)(int))
    {
        *f = (struct filter){taps, taps + 1, weights, finish, 0};
    }

    ATTRIBUTES __attribute__((noinline)) static long
    apply(struct filter *f, const int *in, int count, double gain)
    {
        long total = 0;
        f->calls++;
    #ifdef _OPENMP
    #pragma omp parallel for reduction(+ : total) num_threads(2)
    #endif
        for (int i = 0; i < count - f->taps; i++) {
            int sum = 0;
            for (int k = 0; k < f->taps; k++)
                sum += f->weights[k] * in[i + k];
            total += (long)(gain * f->finish(sum / f->divisor));
        }
        return total;
    }

    int main(int argc, char **argv)
    {
        static int in[500];
        struct filter a, b;
        (void)argv;
        for (int i = 0; i < 500; i++)
            in[i] = i * i % (200 + argc);
        filter_init(&a, smooth, 3, clamp);
        filter_init(&b, sharp, 5, negate);
        long first = apply(&a, in, 400 + argc, 2), second = apply(&b, in, 300 + argc, 0.5);
        printf("%ld %ld %ld\n", first, second, a.calls + b.calls);
        return 0;
    }
"""
EXPECTED = "78900 -4803 2\n"
on_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="needs x86-64")
multilib = pytest.mark.skipif("/" in CC, reason="needs the system's 32-bit libraries")


def build_subject(tools, *flags, arguments=STRESS):
    """Builds and runs the subject, and returns its clones."""
    source = tools.write("subject.c", SUBJECT)
    tools.compile("-O2", "-fchecking", *plugin(*arguments), *flags, source, "-o", "subject")
    assert tools.run("./subject").stdout == EXPECTED
    return tools.clones("subject")


@pytest.mark.parametrize(
    "flags",
    [
        "-O1",
        "-Ofast",
        "-g -fcompare-debug",
        "-g3 -flto -flto-partition=max",
        "-g -gsplit-dwarf",
        "-fPIC",
        "-ffast-math",
        "-frounding-math -fsignaling-nans",
        "-fwrapv",
        "-ftrapv",
        "-fno-strict-aliasing",
        "-fno-delete-null-pointer-checks",
        "-fexceptions -fnon-call-exceptions",
        "-fsanitize=address",
        "-fsanitize=undefined -fno-sanitize-recover=all",
        "-fsanitize=address,undefined -flto",
        "--coverage",
        "-fopenmp",
        "-fopenmp -flto",
        "-fipa-pta",
        "-fno-ipa-cp -fno-ipa-sra -fno-inline",
        "-fno-toplevel-reorder",
        "-ffunction-sections -Wl,--gc-sections",
        "-fstack-protector-all -D_FORTIFY_SOURCE=2 -ftrivial-auto-var-init=zero",
        "-finstrument-functions",
        "-Wall -Wextra -Werror",
        "--param=ggc-min-expand=0 --param=ggc-min-heapsize=0",
        pytest.param("-m32", marks=[on_x86, multilib]),
        pytest.param("-m32 -flto -fPIC", marks=[on_x86, multilib]),
    ],
)
def test_flags(tools, flags):
    assert build_subject(tools, *flags.split())


@pytest.mark.parametrize(
    "attribute",
    [
        'optimize("O3")',
        'optimize("wrapv")',
        "hot",
        "flatten",
        'section(".text.filters")',
        pytest.param('target("sse4.2")', marks=on_x86),
    ],
)
def test_attribute(tools, attribute):
    clones = build_subject(tools, f"-DATTRIBUTES=__attribute__(({attribute}))")
    assert any(clone.startswith("apply") for clone in clones)


@pytest.mark.parametrize(
    "attribute",
    [
        "noclone",
        "noipa",
        'optimize("O0")',
        pytest.param('target_clones("sse4.2","default")', marks=on_x86),
    ],
)
def test_attribute_that_forbids_clones(tools, attribute):
    clones = build_subject(tools, f"-DATTRIBUTES=__attribute__(({attribute}))")
    assert not any(clone.startswith("apply") for clone in clones)


@pytest.mark.parametrize(
    ("assembly", "is_cloned"), [("nop; probe: nop", False), ("1: nop; probe%=: nop", True)]
)
def test_a_label_in_assembly_is_defined_once(tools, assembly, is_cloned):
    text = SUBJECT.replace("f->calls++;", f'f->calls++; __asm__ volatile("{assembly}" ::);')
    tools.compile("-O2", *plugin(*STRESS), tools.write("subject.c", text))
    assert any(clone.startswith("apply") for clone in tools.clones("a.out")) == is_cloned


def test_automatic_initialization_leaves_locals_private(tools):
    source = tools.write(
        "ring.c",
        """
        struct ring { unsigned size, slots[8]; };
        __attribute__((noinline)) static unsigned place(struct ring *r, unsigned n)
        {
            while (--n) r->slots[n % r->size] = n;
            return r->slots[1];
        }
        int main(int argc, char **argv)
        {
            struct ring r;
            r.size = 7;
            return place(&r, 99 * argc) != 1;
        }
        """,
    )
    flags = ["-O2", "-ftrivial-auto-var-init=pattern", *plugin(), "-fopt-info-ipa"]
    assert "specialized place for r->size = 7" in tools.compile(*flags, source).stderr
    tools.run("./a.out")


@pytest.mark.parametrize("level", ["-O0", "-Og"])
def test_nothing_happens_without_optimization(tools, level):
    assert not build_subject(tools, level)


def test_code_does_not_grow_at_os(tools):
    def text_size():
        return int(tools.run("size", "subject").stdout.split()[6])

    build_subject(tools, "-Os", arguments=())
    with_ramet = text_size()
    tools.compile("-Os", "subject.c", "-o", "subject")
    assert with_ramet <= text_size()


@pytest.mark.parametrize("lto", [[], ["-flto"]], ids=["unit", "lto"])
def test_gcc_profile(tools, lto):
    build_subject(tools, "-fprofile-generate", *lto)
    assert build_subject(tools, "-fprofile-use", "-Werror=missing-profile", *lto)


def test_precompiled_header(tools):
    header = tools.write(
        "common.h", "#include <stdio.h>\nstatic inline int unused(void) { return 1; }"
    )
    tools.compile("-O2", *plugin(*STRESS), header)
    header.write_text("#error the precompiled header was not used")
    assert build_subject(tools, "-include", "common.h", "-Werror=invalid-pch")


@pytest.mark.parametrize("link", ["-flto", "-fno-lto"])
def test_fat_objects(tools, link):
    flags = ["-O2", "-fchecking", *plugin(*STRESS)]
    tools.compile(*flags, "-flto", "-ffat-lto-objects", "-c", tools.write("subject.c", SUBJECT))
    tools.compile(*flags, link, "subject.o", "-o", "subject")
    assert tools.run("./subject").stdout == EXPECTED
    assert tools.clones("subject")


# What another object defines, and how main then has itself called a second time.
RERUNS = {
    "function": ("int again(void) { return main(); }", "int again(void);", "again()"),
    "pointer": ("int (*again)(void) = main;", "extern int (*again)(void);", "again()"),
    "constructor": ("__attribute__((constructor)) static void early(void) { main(); }", "", "0"),
}


@pytest.mark.parametrize("way", RERUNS)
def test_an_object_without_lto_may_call_main_again(tools, way):
    definition, declaration, call = RERUNS[way]
    tools.write("again.c", f"int main(void); {definition}")
    tools.write(
        "main.c",
        f"""
        {declaration}
        static unsigned divisor = 2;
        static volatile unsigned runs, dividend = 100;
        int main(void)
        {{
            unsigned quotient = dividend / divisor;
            if (runs++) {{
                divisor = 4;
                return quotient != 20;
            }}
            divisor = 5;
            return {call} || dividend / divisor != (runs == 2 ? 25 : 20);
        }}
        """,
    )
    tools.compile("-c", "again.c")
    tools.compile("-O2", "-flto", *plugin("stress"), "main.c", "again.o")
    tools.run("./a.out")


@pytest.mark.parametrize("lto", [[], ["-flto"]], ids=["unit", "lto"])
def test_interposed_definitions_win(tools, lto):
    tools.write(
        "library.c",
        """
        struct s { int divisor; };
        int scale = 2;
        int limit(void) { return 4; }
        void init(struct s *p) { p->divisor = 2; }
        int divide(int x, int divisor) { return x / divisor; }
        __attribute__((noinline)) static int use(const struct s *p, int x, int a, int b)
        {
            return x / p->divisor + x / a + x / b;
        }
        int entry(int x)
        {
            struct s s;
            init(&s);
            return use(&s, x, limit(), scale) + use(&s, x, 1, 1) + divide(x, 3);
        }
        """,
    )
    tools.write(
        "main.c",
        """
        int scale = 20, entry(int);
        int limit(void) { return 10; }
        void init(int *divisor) { *divisor = 5; }
        int divide(int x, int divisor) { return x * divisor; }
        int main(void) { return entry(100) != (20 + 10 + 5) + (20 + 200) + 300; }
        """,
    )
    tools.compile(
        "-O2", "-fPIC", "-shared", *lto, *plugin(*STRESS), "library.c", "-o", "library.so"
    )
    tools.compile("main.c", "./library.so", "-o", "main")
    tools.run("./main")


@pytest.mark.parametrize("flags", ["-O2", "-O3", "-O3 -flto"])
def test_clones_raise_no_new_warnings(tools, flags):
    """With the constants in place, GCC would object to paths that the program never takes."""
    source = tools.write(
        "warn.c",
        r"""
        #include <stdio.h>
        #include <string.h>
        static int table[4];
        __attribute__((noinline)) static int
        work(int rare, int index, size_t size, const char *name, int divisor)
        {
            char buffer[8];
            int unset;
            if (divisor)
                unset = rare / divisor;
            if (rare < 2)
                return index;
            memset(buffer, rare, size);
            printf("%s %s", name, buffer);
            return table[index]++ + (index < 4 ? unset : 0);
        }
        int main(int argc, char **argv)
        {
            return work(argc, 9, 100, NULL, 0) + work(argc, 1, 4, argv[0], argc) != 10;
        }
        """,
    )
    strict = [
        *flags.split(),
        "-Wall",
        "-Wextra",
        "-Wno-maybe-uninitialized",
        "-Werror",
        "-fno-ipa-cp",
    ]
    tools.compile(*strict, source, "-o", "warn")
    tools.compile(*strict, *plugin("stress"), source, "-o", "warn")
    assert tools.clones("warn")
    tools.run("./warn")


def test_inlined_clones_raise_no_new_warnings(tools):
    source = debian_source("cjson") / "tests" / "parse_array.c"
    tools.compile("-O3", "-Wall", "-Werror", *plugin(), "-c", source)


@pytest.mark.parametrize("seed", range(8))
def test_debug_information_changes_no_code(tools, seed):
    program = generate(seed)
    source = tools.write(f"random{program.suffix}", program.text)
    arguments = ["stress"] if seed % 2 else []
    tools.compile("-O2", "-w", "-g", "-fcompare-debug", *plugin(*arguments), "-c", source)


@pytest.mark.skipif(CC != "gcc", reason="only the default GCC is installed with Fortran")
def test_check_accepts_any_copy_of_a_fortran_literal(tools):
    tools.write(
        "factorial.f90",
        """
        recursive integer function factorial(n) result(product)
            product = 1
            if (n > 1) product = n * factorial(n - 1)
        end function
        program main
            integer factorial
            if (factorial(5) /= 120 .or. factorial(4) /= 24) stop 1
        end program
        """,
    )
    tools.run("gfortran", "-O2", "-fno-inline", "-flto", *plugin(*STRESS), "factorial.f90")
    assert tools.clones("a.out")
    tools.run("./a.out")
