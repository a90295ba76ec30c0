"""Each context of a heap profile reaches the allocator with its own hint."""

import shutil

import pytest
from harness import context_graphs
from hints import COLD, HOT, Program
from toolchain import plugin

WRAPPERS = """
    NOINLINE static void *inner(size_t size)
    {
        return kept = malloc(size);
    }
    NOINLINE static void *outer(size_t size) { return kept = inner(size); }
"""
TWO_CONTEXTS = (
    WRAPPERS
    + """
    int main(void)
    {
        outer(HOT);
        outer(COLD);
    }
"""
)


@pytest.fixture
def unit(tools, recorder):
    return Program(tools, recorder, [])


@pytest.fixture(params=[[], ["-flto"]], ids=["unit", "lto"])
def program(request, tools, recorder):
    return Program(tools, recorder, request.param)


def test_two_contexts_share_two_wrappers_in_a_written_profile(program):
    program.write(
        "app.c",
        """
        NOINLINE static void *inner(size_t size) { return kept = malloc(size); }
        NOINLINE static void *outer(size_t size) { return kept = inner(size); }
        int main(void)
        {
            outer(HOT);
            outer(COLD);
        }
        """,
    )
    program.tools.write(
        "profile",
        """
        ramet-profile 1
        function main
          call 1 2:5 outer
          call 2 3:5 outer
        function outer
          call 3 0:58 inner
        function inner
          call 4 0:58 malloc
        context 1 3 4 malloc hot
        context 2 3 4 malloc cold
        end
        """,
    )
    outcome = program.use(flags=["-fopt-info", "-Werror"])
    assert (outcome.hinted, outcome.wrong) == ({HOT: 1, COLD: 1}, [])
    assert len(outcome.clones) == 2
    assert "outer.ramet.0: for cold allocations" in outcome.messages
    assert "hinted malloc in 2 of 2 contexts: 1 cold, 1 hot" in outcome.messages


@pytest.mark.parametrize(("seed", "clustered"), [(1, False), (2, True)])
def test_a_generated_program_is_exact_with_the_real_classifier(unit, seed, clustered):
    graph = context_graphs.generate(1000, seed, clustered=clustered, depth=8)
    unit.flags = ["-O1", "-fno-checking"]
    unit.write("graph.c", "\n".join(context_graphs.as_c(graph)))
    blocks = unit.train(by_size=False)
    assert blocks[COLD] == sum(graph.contexts.values())
    outcome = unit.use("growth=unlimited")
    assert (outcome.hinted, outcome.wrong) == (blocks, [])


C_SHAPES = {
    "inlined into several functions": """
        static inline void *small(size_t size) { return kept = malloc(size); }
        static inline void *twice(size_t size) { small(NEITHER); return small(size); }
        NOINLINE static void one(size_t size) { twice(size); }
        NOINLINE static void two(size_t size) { twice(size); }
        int main(void) { one(HOT); one(COLD); two(COLD); two(HOT); twice(COLD); }
    """,
    "several calls at one location": WRAPPERS
    + """
        NOINLINE static void *other(size_t size) { return kept = inner(size); }
        #define ALL (outer(HOT), other(COLD), outer(COLD), other(HOT), outer(NEITHER))
        int main(void) { ALL; }
    """,
    "an alias": """
        NOINLINE void *real(size_t size) { return kept = malloc(size); }
        void *nickname(size_t) __attribute__((alias("real")));
        int main(void) { nickname(COLD); real(HOT); nickname(HOT); }
    """,
    "tail calls": """
        NOINLINE static void *last(size_t size) { return malloc(size); }
        NOINLINE static void *middle(size_t size) { return last(size); }
        NOINLINE static void *first(size_t size) { return middle(size); }
        int main(void) { kept = first(HOT); kept = first(COLD); kept = middle(COLD); }
    """,
    "a split function": """
        #include <stdio.h>
        static volatile int ready = 1;
        void *lazy(size_t size)
        {
            if (__builtin_expect(!ready, 1))
                return 0;
            for (int i = 0; i < ready; i++)
                printf("%d %d %d %d\\n", i, ready, ready, ready), puts("a"), puts("b"), puts("c");
            return kept = malloc(size);
        }
        void *(*volatile pointer)(size_t) = lazy;
        int main(void) { lazy(HOT); lazy(COLD); pointer(COLD); pointer(HOT); }
    """,
    "an allocator hook": """
        void *(*volatile hook)(size_t) = malloc;
        NOINLINE static void *hooked(size_t size) { return kept = hook(size); }
        static void *none(size_t size) { return 0; }
        int main(void)
        {
            for (int i = 0; i < 2; i++, hook = none)
                if (!hooked(HOT) != i || !hooked(COLD) != i)
                    return 1;
        }
    """,
    "callbacks": WRAPPERS
    + """
        static void *(*volatile table[])(size_t) = {inner, outer};
        NOINLINE static void both(size_t first, size_t second)
        {
            for (int i = 0; i < 2; i++)
                kept = table[i](i ? second : first);
        }
        int main(void) { both(HOT, COLD); both(COLD, HOT); both(COLD, COLD); both(NEITHER, HOT); }
    """,
    "direct recursion": """
        NOINLINE static void descend(int level)
        {
            kept = malloc(level == 1 ? COLD : level == 2 ? NEITHER : HOT);
            if (level < 40)
                descend(level + 1);
            kept = 0;
        }
        int main(void) { descend(0); }
    """,
    "mutual recursion that is deeper than the profile": """
        NOINLINE static void *item(size_t size) { return kept = malloc(size); }
        static void value(int level, int shape);
        NOINLINE static void array(int level, int shape) { item(level ? COLD : HOT); value(level + 1, shape); kept = 0; }
        NOINLINE static void object(int level, int shape) { item(level ? COLD : HOT); value(level + 1, shape); kept = 0; }
        NOINLINE static void value(int level, int shape)
        {
            if (level < 12)
                shape >> level & 1 ? array(level, shape) : object(level, shape);
            kept = 0;
        }
        int main(void) { for (int shape = 0; shape < 4096; shape += 91) value(0, shape); }
    """,
}


@pytest.mark.parametrize("shape", C_SHAPES)
def test_c(program, shape):
    program.write("app.c", C_SHAPES[shape]).check_exact()


CXX_SHAPES = {
    "virtual calls and thunks": """
        NOINLINE static void *make(size_t size) { return kept = new char[size]; }
        struct Left { virtual void *left(size_t) = 0; long padding; };
        struct Right { virtual void *right(size_t) = 0; };
        struct Both : Left, Right {
            Both *self = this;
            void *left(size_t size) override { return kept = make(size); }
            NOINLINE void *right(size_t size) override { if (self != this) abort(); return kept = make(size); }
        };
        struct Plain : Right { void *right(size_t size) override { return kept = make(size); } };
        struct Shared : virtual Left, virtual Right {
            Shared *self = this;
            void *left(size_t) override { return 0; }
            NOINLINE void *right(size_t size) override { if (self != this) abort(); return kept = make(size); }
        };
        struct Farther : Shared { long more[5]; };
        int main()
        {
            Farther farther;
            Both both;
            Plain plain;
            Left *volatile left = &both;
            Right *volatile rights[] = {&both, &plain, &farther};
            left->left(HOT);
            left->left(COLD);
            for (Right *right : rights) {
                right->right(COLD);
                right->right(HOT);
                right->right(NEITHER);
            }
        }
    """,
    "constructors, templates and global initializers": """
        #include <vector>
        struct Base { long padding; };
        struct Buffer : virtual Base {
            std::vector<char> bytes;
            NOINLINE Buffer(size_t size) : bytes(size) { kept = bytes.data(); }
        };
        struct Derived : Buffer { NOINLINE Derived(size_t size) : Buffer(size) {} };
        static Buffer early(COLD), sooner(HOT);
        int main() { Buffer a(HOT), b(COLD); Derived c(COLD), d(HOT); }
    """,
    "exceptions": """
        struct Guard { ~Guard() { kept = 0; } };
        NOINLINE static void make(size_t size) { Guard guard; kept = new char[size]; throw size; }
        static void (*volatile pointer)(size_t) = make;
        int main()
        {
            size_t sum = 0;
            try { pointer(HOT); } catch (size_t size) { sum += size; }
            try { pointer(COLD); } catch (size_t size) { sum += size; }
            return sum != HOT + COLD;
        }
    """,
}


@pytest.mark.parametrize("shape", CXX_SHAPES)
def test_cxx(program, shape):
    program.write("app.cc", CXX_SHAPES[shape]).check_exact()


def test_only_the_link_is_told_of_the_profile(unit, tools):
    unit.write("app.cc", CXX_SHAPES["constructors, templates and global initializers"])
    tools.compile("-O2", "-flto", "-c", "-include", "prelude.h", *plugin(), "app.cc")
    unit.sources = ["app.o", "-lstdc++"]
    unit.check_exact()


def test_static_functions_of_one_name(program):
    helper = "NOINLINE static void *helper(size_t size) { return kept = malloc(size); }\n"
    program.write("one/util.c", helper + "void one(void) { helper(COLD); }")
    program.write("two/util.c", helper + "void two(void) { helper(HOT); }")
    program.write("main.c", "void one(void), two(void); int main(void) { one(); two(); }")
    assert not program.check_exact().clones


@pytest.mark.parametrize(("linkage", "suffix"), [("static", "c"), ("inline", "cc")])
def test_a_header_function_in_several_units(program, linkage, suffix):
    program.write("make.h", f"NOINLINE {linkage} void *make(size_t n) {{ return malloc(n + !n); }}")
    start = '#include "make.h"\nvoid other(void);\n'
    calls = "kept = make(HOT); kept = make(COLD);"
    program.write(f"other.{suffix}", f"{start}void other(void) {{ {calls} }}")
    program.write(f"main.{suffix}", f"{start}int main(void) {{ other(); {calls} }}")
    program.check_exact()


def write_library(program):
    program.write(
        "library.c",
        """
        NOINLINE static void *inner(size_t size) { return kept = malloc(size); }
        NOINLINE void *make(size_t size) { inner(COLD); return kept = inner(size); }
        """,
    )
    program.write("main.c", "void *make(size_t); int main(void) { make(HOT); make(COLD); }")


def test_without_lto_the_unit_does_what_it_can_and_names_the_rest(unit):
    write_library(unit)
    unit.train()
    outcome = unit.use(flags=["-fopt-info-missed"])
    assert (outcome.hinted, outcome.wrong) == ({COLD: 2}, [])
    missed = [line for line in outcome.messages.splitlines() if "it needs -flto" in line]
    assert len(missed) == 2
    assert all("malloc < inner:1:" in line and "callers of make" in line for line in missed)


def test_a_profile_made_without_lto_serves_a_build_with_it(unit):
    write_library(unit)
    unit.check_exact(flags=["-flto"])


def test_a_tail_recursion_may_become_a_loop_after_training(unit):
    unit.flags = ["-O1"]
    source = """
        NOINLINE void *skip(const char *text, size_t size)
        {
            return *text ? skip(text + 1, size) : malloc(size);
        }
        int main(void) { kept = skip("a", HOT); kept = skip("ab", COLD); }
    """
    unit.write("app.c", source).check_exact(flags=["-O2"])


def test_unseen_paths_are_neutral(unit):
    body = "int main(void) { outer(COLD); outer(NEITHER); if (UNSEEN) outer(7), inner(8); }"
    unit.write("app.c", f"static volatile int UNSEEN = SETTING;\n{WRAPPERS}{body}")
    unit.flags = ["-DSETTING=0"]
    unit.train()
    unit.flags = ["-DSETTING=1"]
    outcome = unit.use()
    assert (outcome.hinted, outcome.wrong) == ({COLD: 1}, [])


def test_a_function_that_cannot_be_cloned_is_named(unit):
    unit.write("app.c", TWO_CONTEXTS.replace("*outer", "* __attribute__((noclone)) outer"))
    unit.train()
    outcome = unit.use(flags=["-fopt-info-missed"])
    assert (outcome.hinted, outcome.wrong) == ({}, [])
    assert "callers of outer set it apart, and that cannot be cloned because" in outcome.messages


@pytest.mark.parametrize(("arguments", "flags"), [(["growth=0"], []), ([], ["-Os"])])
def test_without_growth_only_undisputed_allocations_are_hinted(unit, arguments, flags):
    unit.flags = flags
    unit.write("app.c", TWO_CONTEXTS.replace("outer(HOT);", "outer(HOT), kept = malloc(COLD);"))
    unit.train()
    outcome = unit.use(*arguments)
    assert (outcome.hinted, outcome.wrong, outcome.clones) == ({COLD: 1}, [], [])


EDITS = {
    "shifted lines": ("outer(HOT);", "\n\n/* new */\nouter(HOT);"),
    "a shift onto the next call": ("outer(HOT);", "\n    outer(HOT);"),
    "shifted columns": ("    ", "\t"),
    "swapped calls": ("outer(HOT);\n        outer(COLD);", "outer(COLD);\n        outer(HOT);"),
    "an added call": ("outer(HOT);", 'getenv("X");\n        outer(HOT);'),
    "an added call of the same function": ("outer(HOT);", "outer(HOT);\n        outer(NEITHER);"),
    "an added allocation": ("return kept = malloc", "kept = malloc(9);\n    return kept = malloc"),
}


@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_keeps_the_hints_of_untouched_paths(unit, edit):
    source = TWO_CONTEXTS.replace("outer(COLD);", "outer(COLD);\n        outer(NEITHER + 0);")
    blocks = unit.write("app.c", source).train()
    assert EDITS[edit][0] in source
    outcome = unit.write("app.c", source.replace(*EDITS[edit])).use(flags=["-Werror"])
    assert (outcome.hinted, outcome.wrong) == (blocks, [])


def test_a_stale_profile_gets_one_warning_with_the_share_that_matched(program):
    program.write("app.c", TWO_CONTEXTS.replace("outer(HOT)", "kept = malloc(HOT)")).train()
    program.write("app.c", WRAPPERS + "int main(void) { kept = malloc(HOT); }")
    messages = program.use().messages
    assert messages.count("warning") == 1
    assert "is stale: only 49% of the profiled bytes match" in messages
    assert "[-Wmissing-profile]" in program.compile(flags=["-Werror"]).stderr
    assert program.compile(flags=["-Werror=missing-profile"], check=False).returncode != 0


def test_the_profile_of_another_program_gets_a_warning(program):
    program.write("app.c", TWO_CONTEXTS)
    program.tools.write(
        "profile", "ramet-profile 1\nfunction f\ncall 1 1:1 malloc\ncontext 1 malloc cold\nend"
    )
    assert "is of other programs: only 0% of the profiled bytes" in program.use().messages


@pytest.mark.parametrize("names", [("server.c", "tool.c"), ("server/main.c", "tool/main.c")])
def test_a_program_that_training_never_ran_is_not_called_stale(program, names):
    trained, untrained = names
    program.write("shared.c", "void *make(size_t size) { return kept = malloc(size); }")
    program.write(trained, "void *make(size_t); int main(void) { make(HOT); make(COLD); }").train()
    program.sources.remove(trained)
    program.write(untrained, "void *make(size_t); int main(void) { kept = (void *)make; }")
    [warning] = [line for line in program.use().messages.splitlines() if "warning" in line]
    assert "training did not run this one" in warning
    assert "stale" not in warning


def test_a_program_that_ran_and_allocated_nothing_gets_no_warning(program):
    program.write("app.c", "int main(void) {}")
    program.tools.write(
        "profile",
        """
        ramet-profile 1
        function main server.c 1
          call 1 1:1 malloc
        context 1 malloc cold
        function main app.c 1
          heat calls=1
        end
        """,
    )
    assert not program.use().messages


def test_a_wrong_profile_changes_no_behaviour(program):
    source = """
        #include <stdio.h>
        static void *tagged(size_t size) { printf("tagged %zu\\n", size); return calloc(size, 1); }
        static void *(*volatile hooks[])(size_t) = {malloc, tagged};
        NOINLINE static void first(int i, size_t size) { puts("first"); kept = hooks[i](size); }
        NOINLINE static void second(int i, size_t size) { puts("second"); kept = hooks[i](size); }
        static void (*volatile steps[])(int, size_t) = {first, second};
        int main(int count, char **words)
        {
            for (int i = 0; i < (count > 1 ? 4 : 1); i++) {
                steps[i / 2](i % 2, HOT);
                steps[i / 2](i % 2, COLD);
            }
            second(0, COLD);
        }
    """
    program.write("app.c", source).train()
    expected = program.tools.run("./training", "all").stdout
    profile = program.tools.directory / "profile"
    profile.write_text(profile.read_text().replace(" hot", " neither").replace(" cold", " hot"))
    outcome = program.use()
    assert outcome.clones
    assert outcome.wrong
    lines = program.tools.run("./app", "all").stdout.splitlines()
    assert [line for line in lines if not line.startswith("hint ")] == expected.splitlines()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (None, "profile: No such file or directory"),
        ("", "profile"),
        ("ramet-profile 1\ncontext 7 malloc\nend\n", "profile:2: call 7 is not defined above"),
    ],
)
def test_a_bad_profile_gets_one_error(program, text, cause):
    if text is not None:
        program.tools.write("profile", text)
    result = program.write("app.c", TWO_CONTEXTS).compile(check=False)
    (message,) = [line for line in result.stderr.splitlines() if "ramet:" in line]
    assert result.returncode != 0
    assert "error: ramet: cannot use the profile" in message
    assert cause in message


def test_dumps_show_each_stage_and_the_replay(unit, tools):
    unit.write("app.c", TWO_CONTEXTS.replace("outer(HOT);", "outer(HOT), kept = malloc(COLD);"))
    unit.train()

    def dump(stage):
        (path,) = tools.directory.glob(f"*.ramet.contexts.{stage}")
        return path

    unit.compile("dump=contexts,dot")
    for stage in ("matched", "trimmed", "cloned"):
        assert "lightskyblue" in dump(f"{stage}.dot").read_text()
        assert "<svg" in tools.run("dot", "-Tsvg", dump(f"{stage}.dot")).stdout
    assert "allocates with malloc: cold+hot {1 3}" in dump("matched").read_text()
    assert dump("cloned").read_text().count("hint=1 delivered") == 2

    unit.compile("dump-allocation=inner")
    assert dump("cloned").read_text().count(" delivered") == 2
    unit.compile("dump=contexts", "limit=0")
    assert " delivered" not in dump("cloned").read_text()


def test_the_output_does_not_depend_on_addresses(unit, tools):
    unit.write("app.c", C_SHAPES["callbacks"]).train()
    command = ["-O2", "-S", "-o-", "-include", "prelude.h", "app.c", *plugin("profile-use=profile")]
    collecting = ["--param=ggc-min-expand=0", "--param=ggc-min-heapsize=0"]
    assert tools.compile(*command).stdout == tools.compile(*command, *collecting).stdout


@pytest.mark.parametrize("is_trained_after_gcc", [False, True])
def test_a_call_that_gccs_own_profile_made_direct(program, is_trained_after_gcc):
    program.write(
        "app.c",
        """
        NOINLINE static void *plain(size_t size) { return kept = malloc(size); }
        void *(*volatile hook)(size_t) = plain;
        NOINLINE static void *get(size_t size) { return kept = hook(size); }
        int main(void) { for (int i = 0; i < 5000; i++) get(HOT), get(COLD); }
        """,
    )
    flags = [*program.flags, "-dumpbase", "app"]
    program.flags = [*flags, "-fprofile-generate"]
    blocks = program.train()
    program.flags = [*flags, "-fprofile-use", "-Werror=missing-profile"]
    if is_trained_after_gcc:
        shutil.rmtree(program.tools.directory / "raw")
        program.train()
    outcome = program.use()
    assert (outcome.hinted, outcome.wrong) == (blocks, [])
