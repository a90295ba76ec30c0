"""Code is copied for guessed values, and tests each where the program loads it."""

import re

import pytest
from toolchain import TESTSUITE, pkg_config, plugin

CONTAINER = """
#include <stdlib.h>
struct set { int (*order)(int, int); int items[64]; };
struct set *newest;
__attribute__((noinline)) struct set *set_new(int (*order)(int, int))
{
    newest = calloc(1, sizeof *newest);
    newest->order = order;
    return newest;
}
__attribute__((noinline)) int set_rank(const struct set *set, int item)
{
    int rank = 0;
    while (rank < 64 && set->order(set->items[rank], item) < 0)
        rank++;
    return rank;
}
"""
USER = """
struct set *set_new(int (*order)(int, int));
int set_rank(const struct set *set, int item);
static int ascending(int a, int b) { return a - b; }
int main(int argc, char **argv)
{
    int sum = 0;
    struct set *set = set_new(ascending);
    for (int i = 0; i < 1000 * argc; i++)
        sum += set_rank(set, i & 1);
    return sum != 32000;
}
"""


@pytest.mark.parametrize("flags", [["-flto"], []], ids=["program", "units"])
def test_a_callback_needs_the_whole_program(tools, flags):
    tools.write("set.c", CONTAINER)
    tools.write("user.c", USER)
    remarks = tools.compile("-O2", *flags, *plugin(), "-fopt-info", "set.c", "user.c").stderr
    tools.run("./a.out")
    assert ("speculated that this value is ascending" in remarks) == bool(flags)
    assert bool(re.search(r"Inlin\w+ ascending\S* into set_rank", remarks)) == bool(flags)


def test_values_may_change_under_the_copies(tools):
    trap = TESTSUITE / "traps" / "changing_guesses.cc"
    built = tools.compile("-O2", "-fchecking", *plugin("stress"), "-fopt-info-ipa", trap)
    assert len(re.findall(r"run\w*: speculated", built.stderr)) >= 3, built.stderr
    tools.run("./a.out")


# Its settings come from the command line, so only training can tell them.
FILTER = """
#include <cstdio>
#include <cstdlib>
#include <vector>
struct Mixer {
    virtual unsigned mix(unsigned a, unsigned b) const = 0;
};
template <int N> struct Shift final : Mixer {
    unsigned mix(unsigned a, unsigned b) const override { return a + (b >> N); }
};
struct Format { unsigned radix; };
struct Stream { Format *format; };
struct Filter {
    Stream *stream;
    std::vector<unsigned> taps;
    Mixer *mixer;
    __attribute__((noinline)) unsigned digits(unsigned n) const
    {
        unsigned sum = 0;
        for (; n; n /= stream->format->radix)
            sum += n % stream->format->radix;
        return sum;
    }
    __attribute__((noinline)) unsigned convolve(unsigned n) const
    {
        unsigned sum = 0;
        for (size_t i = 0; i < taps.size(); i++)
            sum += taps[i] * (n + i) / (i + 1);
        return sum;
    }
    __attribute__((noinline)) unsigned blend(unsigned n) const
    {
        unsigned sum = 0;
        for (unsigned i = 0; i < n; i++)
            sum = mixer->mix(sum, i);
        return sum;
    }
};
Filter *volatile shared;
int main(int, char **argv)
{
    unsigned setting = atoi(argv[1]), sum = 0;
    Mixer *mixers[] = {new Shift<0>, new Shift<1>, new Shift<2>, new Shift<3>,
                       new Shift<4>, new Shift<5>, new Shift<6>, new Shift<7>};
    shared = new Filter{new Stream{new Format{setting}}, std::vector<unsigned>(setting, 3),
                        mixers[setting]};
    for (unsigned n = 1; n < 20000; n++)
        sum += shared->digits(n) + shared->convolve(n) + shared->blend(n % 64);
    printf("%u\\n", sum);
}
"""


@pytest.mark.parametrize("lto", [["-flto"], []], ids=["lto", "unit"])
def test_training_sees_deep_fields_spans_and_types(tools, lto):
    source = tools.write("filter.cc", FILTER)
    tools.compile("-O2", source, "-o", "plain")
    libraries = pkg_config("--libs", "ramet-profile")
    tools.compile("-O2", *lto, *plugin("profile-generate=prof"), source, *libraries)
    tools.run("./a.out", "6")
    profile = "".join(path.read_text() for path in (tools.directory / "prof").iterdir())
    for seen in ("arg1+0>0>0:4=6", "arg1+8:span=24", "arg1+32>0:8=&_ZTV5ShiftILi6EE+16"):
        assert seen in profile

    flags = ["-O2", *lto, "-fchecking", "-fopt-info-ipa", *plugin("profile-use=prof")]
    remarks = tools.compile(*flags, source, *pkg_config("--libs", "ramet")).stderr
    for guessed in ("digits.* is 6", "convolve.* is 24", "blend.* is .*vtable for Shift<6>"):
        assert re.search(guessed, remarks), remarks
    for setting in ("6", "7", "2"):
        assert tools.run("./a.out", setting).stdout == tools.run("./plain", setting).stdout

    missed = ["-O2", "-c", "-fopt-info-ipa-missed", *plugin("profile-use=prof", "growth=0")]
    remarks = tools.compile(*missed, source).stderr
    assert "did not speculate that this value is 24, because the growth budget" in remarks


def remarks_after_training(tools, source, training, others, *flags):
    """Builds with a profile of one run, and compares that run and others with a plain build."""
    tools.compile("-O2", source, "-o", "plain")
    libraries = pkg_config("--libs", "ramet-profile")
    tools.compile("-O2", *flags, *plugin("profile-generate=prof"), source, *libraries)
    tools.run("./a.out", training)
    flags = ["-O2", *flags, "-fchecking", "-fopt-info-ipa", *plugin("profile-use=prof")]
    remarks = tools.compile(*flags, source, *pkg_config("--libs", "ramet")).stderr
    for setting in (training, *others):
        assert tools.run("./a.out", setting).stdout == tools.run("./plain", setting).stdout
    return remarks


SETTINGS = """
#include <stdio.h>
#include <stdlib.h>
#define APART __attribute__((noinline))
struct settings { unsigned radix, flags; };
struct settings *volatile one, *volatile other;
static void set_up(char **argv)
{
    one = malloc(sizeof *one), other = malloc(sizeof *other);
    *one = (struct settings){atoi(argv[1]), atoi(argv[1])};
    *other = (struct settings){atoi(argv[1]) + 3};
}
"""


def test_only_the_tested_bits_of_a_word_are_guessed(tools):
    source = tools.write(
        "flags.c",
        SETTINGS
        + """
        APART static unsigned mix(const struct settings *s, unsigned *out, unsigned n)
        {
            for (unsigned i = 0, flags = s->flags; i < n; i++) {
                out[i] = flags & 1 ? out[i] / (i + 1) : out[i] + i;
                out[i] = flags & 2 ? out[i] % (i + 3) : out[i] * 3;
                out[i] = flags & 4 ? out[i] ^ 5 : out[i] / (n - i);
            }
            return out[n / 2];
        }
        int main(int argc, char **argv)
        {
            static unsigned out[64], sum;
            set_up(argv);
            for (unsigned n = 0; n < 20000; n++, one->flags += 8)
                sum += mix(one, out, 33 + n % 31);
            printf("%u\\n", sum);
        }""",
    )
    remarks = remarks_after_training(tools, source, "4", ["5", "2", "12"])
    assert re.search(r"mix.*speculated that this value is 4\b", remarks), remarks


def test_the_result_of_a_call_is_guessed(tools):
    source = tools.write(
        "result.c",
        """
        #include <stdio.h>
        #include <stdlib.h>
        static unsigned sum;
        __attribute__((noinline)) static void add_digits(unsigned n, const char *text)
        {
            for (unsigned radix = strtoul(text, NULL, 10); n; n /= radix)
                sum += n % radix;
        }
        int main(int argc, char **argv)
        {
            for (unsigned n = 0; n < 20000; n++)
                add_digits(~n, argv[1]);
            printf("%u\\n", sum);
        }""",
    )
    remarks = remarks_after_training(tools, source, "3", ["10"])
    assert re.search(r"add_digits.*speculated that this value is 3\b", remarks), remarks


@pytest.mark.parametrize("lto", [["-flto"], []], ids=["lto", "unit"])
def test_each_context_gets_its_clone_through_a_wrapper_and_a_recursion(tools, lto):
    source = tools.write(
        "contexts.c",
        SETTINGS
        + """
        APART static unsigned digits(const struct settings *s, unsigned n)
        {
            unsigned radix = s->radix;
            return n < radix ? n : digits(s, n / radix) * 31 % (radix + 100) ^ n % radix;
        }
        APART static unsigned wrapper(const struct settings *s, unsigned n)
        {
            return digits(s, ~n) + 1;
        }
        int main(int argc, char **argv)
        {
            unsigned sum = 0;
            set_up(argv);
            for (unsigned n = 0; n < 20000; n++)
                sum += wrapper(one, n) * wrapper(other, n);
            printf("%u\\n", sum);
        }""",
    )
    # With 4 and 10, each context gets what the other's clone expects, or nobody's.
    remarks = remarks_after_training(tools, source, "7", ["4", "10"], *lto)
    for radix in (7, 10):
        for function in ("digits", "wrapper"):
            assert re.search(f"specialized {function} for s->radix = {radix}", remarks), remarks


SHAPES = """
#include <cstdio>
#include <cstdlib>
struct Shape { virtual ~Shape() {} int id = 1; };
struct Named { virtual ~Named() {} int name = 2; };
struct Circle : Shape { int radius = 3; };
struct Label : Named, Circle {};
struct Hidden : private Circle { Shape *shape() { return this; } };
struct Left : virtual Circle {};
struct Twice : Label, Hidden {};
struct Square : Shape {};
Shape *volatile shapes[6];
__attribute__((noinline)) static int weigh(Shape *shape)
{
    Circle *circle = dynamic_cast<Circle *>(shape);
    Named *named = dynamic_cast<Named *>(shape);
    return (circle ? circle->radius : 0) + 10 * (named ? named->name : 0);
}
int main(int, char **argv)
{
    shapes[0] = new Circle, shapes[1] = new Label, shapes[2] = new Square;
    shapes[3] = (new Hidden)->shape(), shapes[4] = new Left, shapes[5] = (new Twice)->shape();
    unsigned sum = 0, kinds = atoi(argv[1]);
    for (unsigned n = 0; n < 20000; n++)
        sum = sum * 3 + weigh(shapes[n % kinds]);
    printf("%u\\n", sum);
}
"""


@pytest.mark.parametrize("training", ["3", "6"], ids=["plain_bases", "all_bases"])
def test_dynamic_casts_are_answered_for_plain_hierarchies(tools, training):
    source = tools.write("shapes.cc", SHAPES)
    remarks = remarks_after_training(tools, source, training, ["1", "6"], "-flto")
    assert re.search(r"weigh.*answered this dynamic_cast for [34] vtables", remarks), remarks


TABLES = """
#include <stdio.h>
#include <stdlib.h>
#define APART __attribute__((noinline))
struct table { unsigned (*hash)(unsigned), (*step)(unsigned), slots[64]; };
unsigned hashed;
static unsigned low(unsigned key) { return key; }
static unsigned high(unsigned key) { return key >> 6; }
static unsigned noisy(unsigned key) { return key + hashed++; }
static unsigned next(unsigned at) { return at + 1; }
static unsigned skip(unsigned at) { return at + 3; }
APART static struct table *create(unsigned (*hash)(unsigned), unsigned (*step)(unsigned))
{
    struct table *table = calloc(1, sizeof *table);
    table->hash = hash, table->step = step;
    return table;
}
APART static unsigned find(struct table *table, unsigned key)
{
    unsigned at = table->hash(key) % 64;
    while (at % 5)
        at = table->step(at) % 64;
    return table->slots[at]++;
}
struct table *ids, *counted;
struct { struct table *names; } app;
int main(int argc, char **argv)
{
    unsigned sum = 0;
    ids = create(low, next), counted = create(noisy, next), app.names = create(high, skip);
    for (unsigned key = 0; key < 5000; key++) {
        if (key == 2500u * argc)
            ids->step = counted->step = skip, app.names->hash = noisy;
        sum = sum * 3 + find(ids, key) + find(counted, key) * find(app.names, key);
    }
    printf("%u %u\\n", sum, hashed);
}
"""


def test_callbacks_are_guessed_from_where_the_object_is_kept(tools):
    """A mismatch must not run a callback again that has an effect."""
    source = tools.write("tables.c", TABLES)
    tools.compile("-O2", source, "-o", "plain")
    remarks = tools.compile("-O2", "-fchecking", "-fopt-info-ipa", *plugin(), source).stderr
    for callbacks in ("low, table->step = next", "high, table->step = skip", "noisy"):
        assert f"specialized find for table->hash = {callbacks}" in remarks, remarks
    assert tools.run("./a.out").stdout == tools.run("./plain").stdout


def test_a_loop_is_vectorized_once_its_virtual_call_is_guessed(tools):
    source = TESTSUITE / "benchmarks" / "patterns" / "virtualarg.cc"
    remarks = tools.compile("-O2", "-c", "-fopt-info-vec", *plugin(), source).stderr
    assert remarks.count("loop vectorized using 16") >= 3, remarks


def test_a_callback_with_a_large_frame_stays_out_of_a_recursion(tools):
    source = tools.write(
        "frame.c",
        """
        #include <stdio.h>
        #include <stdlib.h>
        struct hook { unsigned (*run)(unsigned); } *volatile hook;
        volatile int many = 5000;
        __attribute__((noipa)) void use(char *bytes) { bytes[0]++; }
        static unsigned large(unsigned x) { char bytes[200000]; bytes[0] = x, use(bytes); return bytes[0]; }
        static unsigned small(unsigned x) { return x * x; }
        __attribute__((noinline)) unsigned descend(struct hook *h, int depth)
        {
            unsigned sum = 0;
            for (int i = 0, count = depth ? 2 : many; i < count; i++)
                sum += h->run(i);
            return depth ? sum * 3 ^ descend(h, depth - 1) * descend(h, 0) : sum;
        }
        int main(int argc, char **argv)
        {
            hook = malloc(sizeof *hook);
            hook->run = atoi(argv[1]) ? large : small;
            printf("%u\\n", descend(hook, 100) + descend(hook, 99));
        }""",
    )
    assert "speculated that this value is large" in remarks_after_training(
        tools, source, "1", ["0"]
    )


def test_a_mismatch_behind_a_loop_does_not_start_over(tools):
    source = tools.write(
        "late.c",
        SETTINGS
        + """
        APART static unsigned late(const struct settings *s, unsigned n)
        {
            unsigned sum = 0;
            for (; n; n /= s->radix)
                sum += n;
            for (unsigned i = 0; i < s->flags; i++)
                sum = sum * 3 + i;
            return sum;
        }
        int main(int argc, char **argv)
        {
            unsigned sum = 0;
            set_up(argv);
            for (unsigned n = 1; n < 20000; n++)
                sum += late(one, n);
            printf("%u\\n", sum);
        }""",
    )
    assert "speculated that this value is 5" in remarks_after_training(tools, source, "5", ["6"])
    code = tools.run("objdump", "-d", "a.out").stdout
    clones = re.findall(r"(?s)<late\.ramet\S*>:.*?\n\n", code)
    assert not any("<late>" in clone for clone in clones)


def test_a_pointer_to_a_tables_entry_is_guessed(tools):
    source = tools.write(
        "formats.c",
        """
        #include <stdio.h>
        #include <stdlib.h>
        #define APART __attribute__((noinline))
        struct format { unsigned id, channels, shifts[4]; };
        static const struct format formats[] = {
            {1, 1}, {2, 2, {0, 8}}, {3, 3, {0, 8, 16}}, {4, 3, {16, 8}}, {5, 4, {0, 8, 16, 24}},
            {6, 4, {8, 16, 24}}, {7, 2, {8}}, {0, 1}};
        struct image { const struct format *format; } *volatile shared;
        APART static const struct format *find(unsigned id)
        {
            const struct format *each = formats;
            while (each->id && each->id != id)
                each++;
            return each;
        }
        APART static unsigned brightness(const struct image *image, unsigned pixel)
        {
            unsigned sum = 0;
            for (unsigned i = 0; i < image->format->channels; i++)
                sum += pixel >> image->format->shifts[i] & 255;
            return sum / image->format->channels;
        }
        int main(int argc, char **argv)
        {
            unsigned sum = 0;
            shared = malloc(sizeof *shared);
            shared->format = find(atoi(argv[1]));
            for (unsigned i = 0; i < 50000; i++)
                sum += brightness(shared, i * 2654435761u);
            printf("%u\\n", sum);
        }
        """,
    )
    remarks = remarks_after_training(tools, source, "4", ["3", "5", "9"])
    assert "speculated that this value is &formats+72" in remarks
