"""What the specializer finds in C and C++, and how it shows it."""

import re
import shutil

import pytest
from toolchain import PREFIX, RAMET, plugin

PRELUDE = """
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define APART __attribute__((noinline)) static
struct config { unsigned count, divisor; };
static volatile unsigned rounds = 1000;
APART unsigned sum(struct config *c)
{
    unsigned total = 0;
    for (unsigned i = 0, n = rounds; i < n; i++, c->count++)
        total += i / c->divisor;
    return total;
}
APART unsigned scale(unsigned divisor)
{
    unsigned total = 0;
    for (unsigned i = 0, n = rounds; i < n; i++)
        total += i / divisor;
    return total;
}
"""

# Each defines run(), in which `sum` or `scale` must be found to divide by 7.
CONSTRUCTS = {
    "init.c": """
        APART void init(struct config *c, unsigned d) { c->count = rounds; c->divisor = d; }
        APART unsigned run(void) { struct config c; init(&c, 7); puts(""); return sum(&c); }
    """,
    "fallible_init.c": """
        APART int init(struct config *c, unsigned d)
        {
            if (!rounds)
                return -1;
            *c = (struct config){0, d};
            return 0;
        }
        APART unsigned run(void) { struct config c; return init(&c, 7) < 0 ? 0 : sum(&c); }
    """,
    "by_address.c": """
        APART unsigned outer(const unsigned *d) { puts(""); return scale(*d); }
        APART unsigned run(void) { unsigned d = 7; return outer(&d); }
    """,
    "by_value.c": """
        APART struct config make(unsigned d) { return (struct config){rounds, d}; }
        APART unsigned outer(struct config c) { return sum(&c); }
        APART unsigned run(void) { return outer(make(7)); }
    """,
    "operations.c": """
        struct thing { const struct operations *operations; unsigned size; };
        struct operations { void (*close)(void); unsigned (*measure)(struct thing *); };
        APART unsigned measure(struct thing *t) { return scale(t->size); }
        static const struct operations plain = {abort, measure};
        APART unsigned outer(struct thing *t) { return t->operations->measure(t); }
        APART unsigned run(void) { struct thing t = {&plain, 7}; return outer(&t); }
    """,
    "never_written.c": """
        static struct config defaults = {0, 7};
        APART unsigned outer(const struct config *c) { return scale(c->divisor); }
        unsigned run(void) { return outer(&defaults); }
        unsigned (*volatile keep)(void) = run;
    """,
    "written_first.c": """
        static struct config settings;
        APART void configure(unsigned d) { settings.divisor = d; }
        APART unsigned work(void) { return sum(&settings); }
        APART unsigned run(void) { configure(7); printf("%u", rounds); return work(); }
    """,
    "fresh.c": """
        APART struct config *make(unsigned d)
        {
            struct config *c = calloc(1, sizeof *c);
            if (!c)
                return NULL;
            c->divisor = d;
            return c;
        }
        APART unsigned run(void)
        {
            struct config *c = make(7);
            unsigned total = c ? sum(c) : 0;
            free(c);
            return total;
        }
    """,
    "switch.c": """
        APART unsigned run(void)
        {
            unsigned d;
            switch (rounds % 4) {
            case 0: d = 7; break;
            case 1: d = 10; break;
            case 2: d = 3; break;
            default: d = rounds;
            }
            return scale(d);
        }
    """,
    "switch_on_fields.c": """
        APART unsigned run(void)
        {
            struct config c;
            if (rounds % 4 == 0) {
                c.divisor = 7;
                puts("seven");
            } else {
                c.divisor = rounds % 3 ? 10 : 60;
            }
            c.count = rounds;
            return sum(&c);
        }
    """,
    "loop_result.c": """
        APART unsigned letters(const char *s) { unsigned n = 0; while (*s) n += *s++ != ' '; return n; }
        APART unsigned run(void) { return scale(letters("one two x")); }
    """,
    "table_loop.c": """
        static const unsigned divisors[] = {3, 7, 0};
        APART unsigned each(const unsigned *d) { unsigned t = 0; while (*d) t += scale(*d++); return t; }
        APART unsigned run(void) { return each(divisors); }
    """,
    "throwing_constructor.cc": """
        struct Owner {
            config c;
            __attribute__((noinline)) Owner(unsigned d) { if (!rounds) throw 1; c = {0, d}; }
        };
        APART unsigned run() { try { Owner o(7); return sum(&o.c); } catch (int) { return 0; } }
    """,
    "virtual.cc": """
        namespace {
        struct Base { virtual unsigned measure() = 0; };
        struct Small : Base { unsigned size; unsigned measure() override { return scale(size); } };
        struct Other : Base { unsigned measure() override { return rounds; } };
        }
        APART unsigned outer(Base &b) { return b.measure(); }
        APART unsigned run() { Small s; Other o; s.size = 7; return outer(s) + outer(o); }
    """,
}

MAIN = """
int main(int argc, char **argv)
{
    struct config other = {0, (unsigned)argc};
    (void)argv;
    printf("%u %u %u\\n", run(), sum(&other), scale((unsigned)argc));
}
"""


def program(tools, name="init.c"):
    return tools.write(name, PRELUDE + CONSTRUCTS[name] + MAIN)


@pytest.mark.parametrize("lto", [[], ["-flto"]], ids=["unit", "lto"])
@pytest.mark.parametrize("name", CONSTRUCTS)
def test_the_constant_is_found(tools, name, lto):
    source = program(tools, name)
    tools.compile("-O0", source, "-o", "plain")
    built = tools.compile("-O2", *lto, "-fchecking", *plugin("check"), "-fopt-info-ipa", source)
    assert re.search(r"specialized (sum|scale) for \S*divisor = 7\b", built.stderr), built.stderr
    assert tools.run("./a.out").stdout == tools.run("./plain").stdout


@pytest.mark.parametrize(
    ("name", "allocation"),
    [
        ("a.c", "ramet_malloc(sizeof *c, RAMET_HOT)"),
        ("a.c", "ramet_calloc(1, sizeof *c, RAMET_HOT)"),
        ("a.cc", "new (__hot_cold_t{RAMET_HOT}) config"),
    ],
)
def test_a_hinted_block_is_as_fresh_as_a_plain_one(tools, name, allocation):
    main = f"""
        #include <ramet.h>
        int main(void)
        {{
            struct config *c = {allocation};
            c->divisor = 7;
            puts("");
            return sum(c);
        }}
    """
    source = tools.write(name, PRELUDE + main)
    include = f"-I{PREFIX}/include"
    built = tools.compile("-O2", "-c", include, *plugin("check"), "-fopt-info-ipa", source)
    assert re.search(r"specialized \S*sum for \S*divisor = 7\b", built.stderr), built.stderr


def test_an_original_without_callers_goes_away(tools):
    source = tools.write("a.c", PRELUDE + "int main(void) { return scale(7) + scale(9) == 0; }")
    tools.compile("-O2", *plugin(), source)
    symbols = tools.run("nm", "a.out").stdout.split()
    assert len(tools.clones("a.out")) == 2
    assert "scale" not in symbols


@pytest.mark.parametrize("level", ["-O0", "-Og", "-Os"])
def test_nothing_changes_unless_optimizing_for_speed(tools, level):
    source = program(tools)
    plain = tools.compile(level, "-S", "-o-", source).stdout
    assert tools.compile(level, *plugin(), "-S", "-o-", source).stdout == plain


def test_misses_give_their_reason_and_place(tools):
    source = tools.write(
        "a.c",
        PRELUDE
        + """void keep(struct config *);
        __attribute__((noclone, noinline)) unsigned fixed(unsigned d) { return scale(d); }
        unsigned run(void)
        {
            struct config c = {0, 7};
            keep(&c);
            return sum(&c) + fixed(3);
        }
        """,
    )
    line = source.read_text().split("keep(&c)")[0].count("\n") + 1
    remarks = tools.compile("-O2", *plugin(), "-fopt-info-ipa-missed", "-c", source).stderr
    assert re.search(rf"a\.c:{line}:\d+: missed: ramet: the address of c in run escapes", remarks)
    assert re.search(r"did not specialize fixed.*marked noclone", remarks)


def test_every_dump_is_written_and_can_be_read_back(tools):
    tools.compile("-O2", *plugin("dump=all,dot"), "-c", program(tools))
    dumps = {path.name.split(".ramet.")[1]: path for path in tools.directory.glob("*.ramet.*")}
    for kind, sign in {
        "regions": "; dominator",
        "ssa": "reached by",
        "liveness": "; live in",
        "constants": "4:4 = 7",
        "specialize.plan": "clone of sum",
    }.items():
        assert sign in dumps[kind].read_text()
        assert tools.run("dot", "-Tsvg", dumps[kind + ".dot"]).stderr == ""
    for kind in ["regions", "liveness"]:
        assert "clone of sum" in tools.run(RAMET, "opt", dumps[kind]).stdout


def test_opt_names_what_is_wrong(tools):
    tools.write("bad.ir", "function @f v\nr:\n  return %x\n")
    for arguments, message in [
        (["bad.ir"], "bad.ir:3: value 'x' is not defined"),
        (["absent.ir"], "absent.ir: No such file"),
        (["--dump", "trees", "bad.ir"], "unknown dump 'trees'"),
    ]:
        result = tools.run(RAMET, "opt", *arguments, check=False)
        assert result.returncode in (1, 2)
        assert message in result.stderr


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ("grow=5", "the valid ones are profile-generate[=DIR], profile-use=PATH, growth="),
        ("growth=lots", "growth=PERCENT|unlimited"),
        ("growth", "growth=PERCENT|unlimited"),
        ("dump=plan,tree", "dump=regions|ssa"),
        ("limit=-1", "limit=N"),
        ("stress=1", "malformed argument"),
    ],
)
def test_a_bad_argument_gets_one_error(tools, argument, message):
    result = tools.compile("-O2", *plugin(argument), "-c", program(tools), check=False)
    assert result.returncode == 1
    assert result.stderr.count("error") == 1
    assert message in result.stderr


def test_a_plugin_for_another_gcc_says_so(tools):
    version = tools.compile("-dumpfullversion").stdout.strip().encode()
    ours = plugin()[-1].removeprefix("-fplugin=")
    copy = tools.directory / "ramet.so"
    shutil.copy(ours, copy)
    copy.write_bytes(copy.read_bytes().replace(version + b"\0", b"9" + version[1:] + b"\0"))
    result = tools.compile("-O2", f"-fplugin={copy}", "-c", program(tools), check=False)
    assert result.returncode == 1
    assert result.stderr.count("error") == 1
    assert f"was built for GCC 9{version[1:].decode()}" in result.stderr


def test_help_and_time_are_reported(tools):
    result = tools.compile("-O2", *plugin(), "-ftime-report", "-c", program(tools))
    assert "ramet-specialize" in result.stderr
    result = tools.compile(*plugin(), "-v", "--help", check=False)
    assert "profile-use=PATH" in result.stdout + result.stderr


def test_gdb_shows_a_clones_source(tools):
    tools.compile("-O2", "-g", *plugin(), program(tools))
    stop = ["-ex", "info symbol $pc", "-ex", "backtrace", "-ex", "list"]
    commands = ["-ex", "break sum", "-ex", "run", *stop, "-ex", "continue", *stop]
    both = tools.run("gdb", "-nx", "-batch", *commands, "a.out").stdout
    shown = both.split("sum.ramet")[1].split("Breakpoint")[0]
    assert re.search(r"#0 .*sum \(.*init\.c:\d+", shown)
    assert "total += i / c->divisor" in shown


def test_check_traps_when_a_constant_is_wrong(tools):
    # Only a debugger can reach a private object behind the program's back.
    meddle = ["-ex", "break puts", "-ex", "run", "-ex", "up", "-ex", "set var c.divisor = 8"]
    for arguments, traps in [([], False), (["check"], True)]:
        tools.compile("-O2", "-g", "-fno-builtin", *plugin(*arguments), program(tools))
        shown = tools.run("gdb", "-nx", "-batch", *meddle, "-ex", "continue", "a.out").stdout
        assert ("SIGILL" in shown or "SIGTRAP" in shown) == traps


def test_profile_counts_are_split_between_clone_and_original(tools):
    source = tools.write(
        "a.c",
        PRELUDE
        + """int main(int argc, char **argv)
        {
            unsigned total = 0;
            for (unsigned i = 0; i < rounds; i++)
                total += i % 4 ? scale(7) : scale(argc);
            return total == 0;
        }
        """,
    )
    tools.compile("-O2", "-fprofile-generate", source)
    tools.run("./a.out")
    tools.compile("-O2", "-fprofile-use", *plugin(), "-fdump-ipa-cp=cp.txt", source)
    dump = (tools.directory / "cp.txt").read_text()
    counts = {
        bool(clone): int(count)
        for clone, count in re.findall(
            r"Function scale(\.ramet\S*)? .*?<bb 2> \[count: (\d+)\]", dump, re.DOTALL
        )
    }
    assert counts[True] == pytest.approx(750, abs=10)
    assert counts[False] == pytest.approx(250, abs=10)
