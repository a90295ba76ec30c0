"""Calls of the C and C++ libraries are expanded, and still do what the library does.

RAMET_SEED picks other random formats and arguments.
"""

import os
import random
import re
import signal

import pytest
from test_flags import multilib, on_x86
from toolchain import TESTSUITE, Toolchain, pkg_config, plugin

SEED = int(os.environ.get("RAMET_SEED", "1"))
LIBRARY = TESTSUITE / "library"
INTEGERS = {
    "": "int",
    "hh": "int",
    "h": "int",
    "l": "long",
    "ll": "long long",
    "j": "intmax_t",
    "z": "size_t",
    "t": "ptrdiff_t",
}


def in_32_bits(flags):
    return pytest.param(f"-m32 {flags}", marks=[on_x86, multilib])


def expanded(result):
    return re.findall(r"optimized: ramet: \S+ expanded (\w+) for", result.stderr)


def build(tools, *arguments, settings=()):
    """Returns the names of the functions whose calls were expanded."""
    flags = ["-O2", "-fchecking", "-fopt-info-ipa-optimized", *plugin(*settings)]
    return expanded(tools.compile(*flags, *arguments))


def random_print(dice):
    text, arguments = "", []
    for field in range(dice.randint(1, 3)):
        letter = dice.choice("ddiuuxXocss")
        usual = {"d": "-0+ ", "i": "-0+ ", "x": "-0#", "X": "-0#", "c": "-", "s": "-"}
        flags = usual.get(letter, "-0") if dice.random() < 0.95 else "-0+ #'"
        text += dice.choice(["", "", " ", "a=", "%%", "\\351\\n"])
        text += "%" + "".join(flag for flag in flags if dice.random() < 0.3)
        amounts = [dice.choice(["", "", "1", "5", "22", "*"])]
        amounts += [
            dice.choice(["", "", "", "", ".1", ".7", ".*", ".*", ".0"] * (letter != "c") or [""])
        ]
        arguments += [f"amount[{2 * field + i}]" for i in (0, 1) if "*" in amounts[i]]
        size = "" if letter in "cs" else dice.choice([*INTEGERS, "", ""])
        text += "".join(amounts) + size + letter
        arguments += [f"string[{field}]" if letter == "s" else f"({INTEGERS[size]})number[{field}]"]
    # GCC itself turns a lone %s into strcpy.
    text += "." if text == "%s" else dice.choice(["", ".\\n"])
    return f'{dice.choice(["SNPRINTF", "SNPRINTF", "SPRINTF"])}("{text}", {", ".join(arguments)})'


def random_scan(dice):
    text, sketch, arguments = "", "", []
    for field in range(dice.randint(1, 4)):
        between = dice.choice(["", " ", " ", ",", " : ", "%%", "v\\t"])
        letter = dice.choice([*"ddiuxXossccn", "[a-c]", "[^,\\n]", "[]x-z0-9-]", "[^]-]"])
        is_stored = letter == "n" or field == 0 or dice.random() < 0.8
        width = "" if letter == "n" else dice.choice(["", "", "", "1", "3", "12"])
        size = dice.choice([*INTEGERS, "", ""]) if letter in "diuxXon" else ""
        text += f"{between}%{'' if is_stored else '*'}{width}{size}{letter}"
        kinds = {"d": "D", "i": "D", "u": "D", "x": "X", "X": "X", "o": "O", "n": ""}
        sketch += between.replace("%%", "%") + kinds.get(letter, "S")
        arguments += [f"(void *)to->text[{field}]"] * is_stored
    text += dice.choice(["", "", " ", ";"])
    return f'SSCANF("{sketch};", "{text}", {", ".join(arguments)})'


@pytest.fixture(scope="module")
def locales(tmp_path_factory):
    """Turkish has letters beyond ASCII, its own case for i, and a separator of thousands."""
    tools = Toolchain(tmp_path_factory.mktemp("locales"))
    made = tools.run("localedef", "-i", "tr_TR", "-f", "ISO-8859-9", "./tr", check=False)
    turkish = {"LC_ALL": "tr", "LOCPATH": str(tools.directory)}
    return [{"LC_ALL": "C"}, {"LC_ALL": "C.UTF-8"}, *([] if made.returncode else [turkish])]


def run_everywhere(tools, locales):
    for number, locale in enumerate(locales):
        tools.run("./a.out", 3 * SEED + number, 2000, env=locale)


@pytest.mark.parametrize("flags", ["-g", "-flto -D_FORTIFY_SOURCE=2", in_32_bits("")])
def test_random_formats(tools, locales, flags):
    dice = random.Random(f"{SEED}{flags}")
    cases = [make(dice) for make in (random_print, random_scan) for _ in range(25)]
    names = [f"case_{number}" for number in range(len(cases))]
    lines = [f"CASE({name}, {case})\n" for name, case in zip(names, cases, strict=True)]
    tools.write("cases.h", "".join(lines) + f"#define ALL_CASES {', '.join(names)}\n")
    done = build(tools, "-w", "-I.", *flags.split(), LIBRARY / "formats.c", settings=["stress"])
    assert done.count("sscanf") == 26
    assert done.count("sprintf") + done.count("snprintf") >= 15
    run_everywhere(tools, locales)


@pytest.mark.parametrize("flags", ["-fPIC", in_32_bits("-flto -D_FORTIFY_SOURCE=2")])
def test_strings(tools, locales, flags):
    arguments = ["-w", "-std=c++17", *flags.split(), LIBRARY / "strings.cc"]
    done = set(build(tools, *arguments, settings=["stress"]))
    assert done >= {"strchr", "memchr", "strspn", "strcspn", "strpbrk", "strcmp", "strncmp"}
    assert done >= {"find_first_of", "find_first_not_of", "find_last_of", "find_last_not_of"}
    assert done >= {"compare", "memcmp", "memcpy", "memmove", "fwrite", "isalpha", "tolower"}
    run_everywhere(tools, locales)


@pytest.mark.parametrize("flags", ["-g", in_32_bits("-flto")])
def test_sorts(tools, locales, flags):
    done = build(
        tools, "-w", "-std=c++17", *flags.split(), LIBRARY / "sorts.cc", settings=["stress"]
    )
    assert sorted(done) == ["qsort"] * 6 + ["qsort_r"] * 2
    run_everywhere(tools, locales[:2])


USER = """
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
static int ascending(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }
int main(int argc, char **argv)
{
    char text[12];
    int i, numbers[500], count = argc > 1 ? atoi(argv[1]) : 500;
    size_t room = argc > 2 ? (size_t)atoi(argv[2]) : sizeof text, digits = 0;
    for (i = 0; i < 500; i++) {
        snprintf(text, room, "%d;", count - i);
        digits += strspn(text, "0123456789abcdefABCDEF");
        if (sscanf(text, "%d;", numbers + i) != 1)
            return 2;
    }
    qsort(numbers, 500, sizeof *numbers, ascending);
    printf("%d %lu\\n", numbers[0], (unsigned long)digits);
    return 0;
}
"""
ALL = ["qsort", "snprintf", "sscanf", "strspn"]


@pytest.mark.parametrize(
    "flags",
    [
        "",
        "-flto -D_FORTIFY_SOURCE=2",
        "-fno-pie -no-pie",
        "-static",
        in_32_bits("-fno-pie -no-pie"),
    ],
)
def test_the_usual_call_does_without_the_library(tools, flags):
    tools.write("user.c", USER)
    assert sorted(build(tools, *flags.split(), "user.c")) == ALL
    assert tools.run("./a.out").stdout == "1 1392\n"
    symbols = [*ALL, "__isoc99_sscanf", "__isoc23_sscanf", "__snprintf_chk"]
    commands = ["break main", "run", *(f"break {symbol}" for symbol in symbols), "continue"]
    shown = tools.run("gdb", "-batch", *(f"-ex={command}" for command in commands), "a.out")
    assert "Breakpoint 2 at" in shown.stdout
    assert "exited normally" in shown.stdout


@pytest.mark.parametrize(
    ("flags", "kept"),
    [
        ("-fno-builtin", ALL),
        ("-ffreestanding", ALL),
        ("-fno-builtin-qsort -fno-builtin-snprintf -D_FORTIFY_SOURCE=2", ["qsort", "snprintf"]),
        ("-fsanitize=address", ALL),
        ("-Os", ALL),
        ("-Dmain=__attribute__((ramet_no_specialize))main", ALL),
        ("-fplugin-arg-ramet-growth=0", ALL),
        ("-std=c99 -pedantic-errors -Wall -Werror -MD -save-temps", []),
    ],
)
@pytest.mark.parametrize("lto", [[], ["-flto"]], ids=["unit", "lto"])
def test_options(tools, flags, kept, lto):
    tools.write("user.c", USER)
    done = build(tools, *lto, *flags.split(), "-c", "user.c")
    done += build(tools, *lto, *(flag for flag in flags.split() if "builtin" not in flag), "user.o")
    assert sorted(done + kept) == ALL
    assert tools.run("./a.out").stdout == "1 1392\n"


@pytest.mark.parametrize("lto", [[], ["-flto"]], ids=["unit", "lto"])
def test_an_own_definition_is_called(tools, lto):
    own = "size_t strspn(const char *text, const char *set) { return 7; }\n"
    tools.write("user.c", USER if lto else USER + own)
    tools.write("own.c", "#include <string.h>\n" + own * bool(lto))
    assert sorted(build(tools, *lto, "user.c", "own.c")) == ["qsort", "snprintf", "sscanf"]
    assert tools.run("./a.out").stdout == "1 3500\n"


def test_a_variable_with_the_name_of_a_function(tools):
    tools.write(
        "put.c",
        """
        #include <stdio.h>
        extern int fwide;
        void put(size_t count) { while (fwide--) fwrite("ab", 1, count, stdout); }
        """,
    )
    assert build(tools, "-c", "put.c", settings=["stress"]) == []


def test_a_comparison_keeps_its_magnitude(tools):
    """GCC unrolls the loop, and its own comparison gives -1 or 1."""
    tools.write(
        "fruit.c",
        """
        #include <stdio.h>
        #include <string.h>
        static const char *const names[] = {"apple", "melon", "quince"};
        int main(void)
        {
            int sum = 0;
            for (int i = 0; i < 3; i++)
                sum = sum * 100 + strcmp(names[i], "kiwi");
            printf("%d\\n", sum);
        }
        """,
    )
    tools.compile("-O2", "fruit.c", "-o", "plain")
    assert build(tools, "fruit.c", settings=["stress"]) == []
    assert tools.run("./a.out").stdout == tools.run("./plain").stdout


def test_limit_counts_each_expansion(tools):
    tools.write("user.c", USER)
    build(tools, "-o", "user", "user.c", settings=["limit=2", "dump=plan"])
    [plan] = tools.directory.glob("*.specialize.plan")
    assert plan.read_text().count("  expand ") == 2


@pytest.mark.parametrize("flags", ["", "-flto", "-static"])
def test_another_unit_extends_printf(tools, flags):
    tools.write("user.c", USER)
    tools.write(
        "own.c",
        """
        #include <printf.h>
        #include <stdio.h>
        static int put(FILE *out, const struct printf_info *info, const void *const *values)
        { return fprintf(out, "%i", *(const int *)*values + 1000); }
        static int count(const struct printf_info *info, size_t room, int *types, int *sizes)
        { return *types = PA_INT, 1; }
        __attribute__((constructor)) static void extend(void)
        { register_printf_specifier('d', put, count); }
        """,
    )
    tools.compile("-w", "-O0", *flags.split(), *plugin(), "-c", "own.c")
    assert "strspn" in build(tools, "-w", *flags.split(), "user.c", "own.o")
    assert tools.run("./a.out").stdout == "2001 2000\n"


@pytest.mark.parametrize(
    "flags",
    [
        "own.o",
        "own.o -static",
        "own.o -static -Wl,--sort-section=name",
        "./own.so -flto",
        "./own.so -fno-pie -no-pie",
        "wrappers.o -Wl,--wrap=qsort,--wrap=snprintf",
        "-DPRELOAD",
        "-DPRELOAD -fno-pie -no-pie",
    ],
)
def test_a_replacement_that_ramet_never_saw(tools, flags):
    tools.write("user.c", USER)
    tools.write(
        "own.c",
        """
        void qsort(int *base) { *base += 70; }
        int snprintf(char *to) { __builtin_memcpy(to, "07;", 4); return 3; }
        """,
    )
    tools.compile("-w", "-ffunction-sections", "-c", "own.c")
    tools.compile("-shared", "own.o", "-o", "own.so")
    tools.run("objcopy", "--prefix-symbols=__wrap_", "own.o", "wrappers.o")
    assert sorted(build(tools, "user.c", *flags.split())) == ALL
    preload = {"LD_PRELOAD": "./own.so"} if "PRELOAD" in flags else {}
    assert tools.run("./a.out", env=preload).stdout == "77 1000\n"


def test_nothing_is_expanded_where_addresses_are_those_of_stubs(tools):
    tools.write("user.c", USER)
    assert not build(tools, "user.c", "-fno-pie", "-no-pie", "-mcmodel=large")


def test_a_call_that_gcc_changes_in_the_clone(tools):
    """Once it sees the format, GCC makes snprintf of __snprintf_chk."""
    tools.write("format.c", 'const char format[] = "%s";')
    tools.write(
        "label.c",
        """
        #include <stdio.h>
        extern const char format[];
        char out[64];
        __attribute__((noinline)) static int label(int divisor, const char *text)
        {
            int sum = 0;
            for (int i = 0; i < 100; i++)
                sum += snprintf(out, sizeof out, format, text) / divisor;
            return sum;
        }
        int main(int argc, char **argv)
        {
            int sum = 0;
            for (int i = 0; i < 100 * argc; i++)
                sum += label(1, "abc" + argc) + label(3, "wxyz" + argc) + label(argc, "q");
            printf("%d %s\\n", sum, out);
        }
        """,
    )
    assert "snprintf" in build(tools, "-flto", "-D_FORTIFY_SOURCE=2", "label.c", "format.c")
    assert tools.run("./a.out").stdout == "40000 q\n"


def test_a_number_that_overwrites_the_input(tools):
    tools.write(
        "scan.c",
        """
        #include <stdio.h>
        int main(int argc, char **argv)
        {
            int fields = 0;
            for (int i = 0; i < 100 * argc; i++) {
                union { char text[8]; unsigned number; } both = {"4142"};
                unsigned second;
                fields += sscanf(both.text, "%2x%2x", &both.number, &second);
            }
            printf("%d\\n", fields);
        }
        """,
    )
    assert build(tools, "scan.c") == ["sscanf"]
    assert tools.run("./a.out").stdout == "100\n"


def test_fortify_still_aborts(tools):
    tools.write("user.c", USER)
    assert "snprintf" in build(tools, "-D_FORTIFY_SOURCE=2", "user.c")
    assert tools.run("./a.out", 500, 12).stdout == "1 1392\n"
    assert tools.run("./a.out", 500, 13, check=False).returncode == -signal.SIGABRT


def test_format_warnings_stay(tools):
    tools.write("user.c", USER.replace("text, room,", "text, 3,").replace("count - i", "i + 100"))
    flags = ["-O2", "-Wall", "-c", "user.c"]
    plain = tools.compile(*flags).stderr
    assert "-Wformat-truncation" in plain
    assert tools.compile(*plugin(), *flags).stderr == plain
    assert "snprintf" in build(tools, *flags)


@pytest.mark.parametrize("lto", [[], ["-flto"]], ids=["unit", "lto"])
def test_a_clone_is_made_for_a_set_or_a_format(tools, lto):
    tools.write(
        "fields.c",
        """
        #include <stdio.h>
        #include <string.h>
        __attribute__((noinline)) static int count(const char *text, const char *stops)
        {
            int found = 0;
            for (int i = 0; i < 40; i++)
                found += strchr(stops, text[i]) != NULL;
            return found;
        }
        __attribute__((noinline)) static void label(char *to, const char *format, int number)
        {
            sprintf(to, format, number);
        }
        int main(int argc, char **argv)
        {
            char text[64];
            int sum = 0;
            for (int i = 0; i < 100 * argc; i++) {
                label(text, "%040d", i);
                sum += count(text, "12") + count(text, argv[0]);
                label(text, argv[argc - 1], i);
            }
            printf("%d\\n", sum);
        }
        """,
    )
    assert sorted(build(tools, *lto, "fields.c")) == ["sprintf", "strchr"]
    assert tools.run("./a.out").stdout == "40\n"


def train(tools, *sources, arguments=()):
    """Returns the remarks of the optimized build."""
    runtime = pkg_config("--libs", "ramet-profile")
    tools.compile("-O2", "-fchecking", *plugin("profile-generate"), *sources, *runtime)
    tools.run("./a.out", *arguments)
    flags = ["-O2", "-fchecking", "-fopt-info-ipa", *plugin("profile-use=ramet-profile")]
    return tools.compile(*flags, *sources, *pkg_config("--libs", "ramet")).stderr


def test_a_profile_tells_where_an_expansion_pays(tools):
    tools.write(
        "names.c",
        """
        #include <string.h>
        char *apart[] = {"r11", "r12", "r2"}, *alike[] = {"row1", "row2", "row3"}, copy[99];
        char spaces[] = "                        ";
        int main(int argc, char **argv)
        {
            int sum = 0;
            for (int i = 0; i < 30000; i++) {
                sum += !strcmp(apart[i % 3], apart[(i + argc) % 3]);
                sum += !strcmp(alike[i % 3], alike[(i + argc) % 3]);
                memcpy(copy, alike[i % 3], argc + 2);
                memmove(copy, copy + 1, argc + 80);
                sum += strcspn(apart[i % 3], "12") - 1;
                sum += strspn(spaces + i % 3, " \\t") < 16;
            }
            return sum;
        }
        """,
    )
    assert build(tools, "names.c") == []
    done = re.findall(r"names.c:(\d+).* expanded (\w+)", train(tools, "names.c"))
    assert sorted(done) == [("10", "memcpy"), ("12", "strcspn"), ("8", "strcmp")]
    tools.run("./a.out")


def test_strings_after_training(tools, locales):
    remarks = train(tools, "-w", "-std=c++17", LIBRARY / "strings.cc", arguments=[SEED, 2000])
    for name in ["strcmp", "strncmp", "memcmp"]:
        assert f"comparisonsv: expanded {name} for its first bytes" in remarks
    assert "expanded isspace" in remarks
    run_everywhere(tools, locales)


def test_one_byte_to_a_wide_stream(tools):
    tools.write(
        "bytes.c",
        """
        #include <stdio.h>
        #include <wchar.h>
        volatile size_t one = 1;
        int main(int argc, char **argv)
        {
            FILE *file = tmpfile();
            fwide(file, argc - 1);
            for (int i = 0; i < 30000; i++)
                fwrite("abc" + i % 3, 1, one, file);
            printf("%ld\\n", ftell(file));
        }
        """,
    )
    assert "expanded fwrite" in train(tools, "bytes.c")
    assert tools.run("./a.out").stdout == "30000\n"
    assert tools.run("./a.out", "wide").stdout == "0\n"


def test_another_thread_sets_the_locale(tools, locales):
    tools.write(
        "cases.cc",
        """
        #include <cctype>
        #include <clocale>
        #include <cstdio>
        #include <thread>
        int main(int argc, char **)
        {
            std::thread([] { setlocale(LC_ALL, ""); }).join();
            long lower = 0, upper = 0;
            for (int i = 0; i < 30000; i++) {
                lower += tolower(argc > 1 ? i % 256 : 'A' + i % 8);
                upper += toupper(argc > 1 ? i % 256 : 'a' + i % 8);
            }
            printf("%ld %ld\\n", lower, upper);
        }
        """,
    )
    tools.compile("-O2", "cases.cc", "-o", "plain")
    remarks = train(tools, "cases.cc")
    assert "expanded tolower" in remarks
    assert "expanded toupper" in remarks
    expected = tools.run("./plain", "all", env=locales[-1]).stdout
    assert tools.run("./a.out", "all", env=locales[-1]).stdout == expected


def test_a_fiber_moves_to_a_thread_with_another_locale(tools, locales):
    tools.write(
        "fiber.cc",
        """
        #include <cctype>
        #include <clocale>
        #include <cstdio>
        #include <thread>
        #include <ucontext.h>
        static ucontext_t fiber, home;
        static char stack[1 << 16];
        static long letters;
        static void work()
        {
            for (int part = 0; part < 2; part++) {
                for (int i = 0; i < 200000; i++)
                    letters += isalpha(i * 7 % 256) != 0;
                swapcontext(&fiber, &home);
            }
        }
        int main()
        {
            getcontext(&fiber);
            fiber.uc_stack = {stack, 0, sizeof stack};
            makecontext(&fiber, work, 0);
            swapcontext(&home, &fiber);
            std::thread([] {
                uselocale(newlocale(LC_ALL_MASK, "", nullptr));
                swapcontext(&home, &fiber);
            }).join();
            printf("%ld\\n", letters);
        }
        """,
    )
    tools.compile("-O2", "fiber.cc", "-o", "plain")
    assert "expanded isalpha" in train(tools, "fiber.cc")
    for locale in locales:
        assert tools.run("./a.out", env=locale).stdout == tools.run("./plain", env=locale).stdout
