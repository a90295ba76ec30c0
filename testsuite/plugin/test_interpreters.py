"""Interpreters are unfolded for their programs and walkers for their trees, and still run others."""

import re

import pytest
from toolchain import pkg_config, plugin

# A program has variables, a stack, input-dependent jumps and a loop.
MACHINE = """
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
enum { PUSH, GET, SET, ADD, MUL, HALVE, ODD, LESS, JUMP, UNLESS, ROOT, INDIRECT, END };
typedef struct { unsigned char op; int operand; } step;
static const step collatz[] = {
    {PUSH, 1}, {GET, 0}, {LESS}, {UNLESS, 21}, {GET, 0}, {ODD}, {UNLESS, 13}, {GET, 0}, {PUSH, 3},
    {MUL}, {PUSH, 1}, {ADD}, {SET, 0}, {GET, 0}, {HALVE}, {SET, 0}, {GET, 1}, {PUSH, 1}, {ADD},
    {SET, 1}, {JUMP, 0}, {GET, 1}, {END}};
/* GCC would take this root more exactly than libm does. */
static const step root[] = {
    {GET, 0}, {ODD}, {UNLESS, 6}, {PUSH, 27}, {ROOT}, {END}, {GET, 0}, {ROOT}, {END}};
/* One loses its counter, and the other its depth. */
static const step computed[] = {
    {GET, 0}, {ODD}, {PUSH, 5}, {ADD}, {INDIRECT}, {PUSH, 9}, {PUSH, 7}, {END}};
static const step uneven[] = {
    {PUSH, 4}, {GET, 0}, {ODD}, {UNLESS, 5}, {PUSH, 8}, {PUSH, 1}, {ADD}, {END}};
struct machine { const step *code, *ip; int pc, depth; unsigned long stack[16]; };
#define OPERATIONS(stack, depth, go_to) \\
    case PUSH: stack[depth++] = now->operand; break; \\
    case GET: stack[depth++] = variables[now->operand]; break; \\
    case SET: variables[now->operand] = stack[--depth]; break; \\
    case ADD: depth--, stack[depth - 1] += stack[depth]; break; \\
    case MUL: depth--, stack[depth - 1] *= stack[depth]; break; \\
    case HALVE: stack[depth - 1] /= 2; break; \\
    case ODD: stack[depth - 1] &= 1; break; \\
    case LESS: depth--, stack[depth - 1] = stack[depth - 1] < stack[depth]; break; \\
    case JUMP: go_to now->operand; break; \\
    case UNLESS: if (!stack[--depth]) go_to now->operand; break; \\
    case ROOT: stack[depth - 1] = cbrt(stack[depth - 1]) * 0x1p52; break; \\
    case INDIRECT: go_to stack[--depth]; break; \\
    default: return stack[depth - 1];
#define RUN __attribute__((noinline)) static unsigned long run(const step *code, unsigned long x)
"""
COUNTERS = {
    "index": """
        RUN {
            unsigned long stack[16], variables[2] = {x};
            for (int pc = 0, depth = 0;;) {
                const step *now = &code[pc++];
                switch (now->op) { OPERATIONS(stack, depth, pc =) }
            }
        }""",
    "pointer": """
        RUN {
            unsigned long stack[16], variables[2] = {x};
            int depth = 0;
            for (const step *ip = code;;) {
                const step *now = ip++;
                switch (now->op) { OPERATIONS(stack, depth, ip = code +) }
            }
        }""",
    "index_in_memory": """
        struct machine *volatile shared = &(struct machine){0};
        RUN {
            struct machine *vm = shared;
            unsigned long variables[2] = {x};
            for (vm->pc = vm->depth = 0;;) {
                const step *now = &code[vm->pc++];
                switch (now->op) { OPERATIONS(vm->stack, vm->depth, vm->pc =) }
            }
        }""",
    "pointer_in_memory": """
        struct machine vm;
        #define cbrt sqrt /* a constant in a global could get to any call of libm */
        RUN {
            unsigned long variables[2] = {x};
            for (vm.ip = code, vm.depth = 0;;) {
                const step *now = vm.ip++;
                switch (now->op) { OPERATIONS(vm.stack, vm.depth, vm.ip = code +) }
            }
        }""",
}
CONSTANT_PROGRAMS = """
int main(void)
{
    unsigned long sum = 0;
    for (unsigned long x = 1; x < 3000; x++)
        sum = sum * 31 + run(collatz, x) + run(root, x) + run(computed, x) + run(uneven, x);
    printf("%lu\\n", sum);
}
"""
# With an argument, each instruction of the programs is changed in turn.
LOADED_PROGRAMS = """
static step *volatile loaded[2];
int main(int argc, char **argv)
{
    unsigned long sum = 0;
    loaded[0] = memcpy(malloc(sizeof collatz), collatz, sizeof collatz);
    loaded[1] = memcpy(malloc(sizeof root), root, sizeof root);
    for (unsigned long x = 1; x < 3000; x++) {
        step *changed = loaded[0] + x % 22, kept = *changed;
        if (argc > 1)
            *changed = (step){x % 22 == 21 ? PUSH : JUMP, 21};
        sum = sum * 31 + run(loaded[0], x) + run(loaded[1], x);
        *changed = kept;
    }
    printf("%lu\\n", sum);
}
"""

TREES = """
#include <stdio.h>
#include <stdlib.h>
enum tag { NUMBER, INPUT, NEGATE, BINARY, CHOICE };
struct node { enum tag tag; char operation; long number; struct node *first, *second, *third; };
static const char *text;
static struct node *parse(void)
{
    struct node *node = calloc(1, sizeof *node);
    char letter = node->operation = *text++;
    node->tag = letter == 'x' ? INPUT : letter == '~' ? NEGATE : letter == '?' ? CHOICE
                : letter >= '0' ? NUMBER : BINARY;
    node->number = letter - '0';
    node->first = node->tag >= NEGATE ? parse() : NULL;
    node->second = node->tag >= BINARY ? parse() : NULL;
    node->third = node->tag == CHOICE ? parse() : NULL;
    return node;
}
static long visits;
static double evaluate(const struct node *node, double x)
{
    switch (node->tag) {
    case NUMBER: return node->number;
    case INPUT: return x;
    case NEGATE: return visits++, -evaluate(node->first, x);
    case CHOICE: return evaluate(evaluate(node->first, x) > 99 ? node->second : node->third, x);
    default:
        switch (node->operation) {
        case '+': return evaluate(node->first, x) + evaluate(node->second, x);
        case '-': return evaluate(node->first, x) - evaluate(node->second, x);
        case '*': return evaluate(node->first, x) * evaluate(node->second, x);
        default: return evaluate(node->first, x) / evaluate(node->second, x);
        }
    }
}
int main(int argc, char **argv)
{
    unsigned long sum = 0;
    for (int i = 1; i < argc; i++) {
        text = argv[i];
        struct node *volatile tree = parse();
        for (long x = 0; x < 20000; x++)
            sum = sum * 31 + (long)evaluate(tree, x);
    }
    printf("%lu %ld\\n", sum, visits);
}
"""


def train_and_rebuild(tools, source, flags, *arguments):
    libraries = [*pkg_config("--libs", "ramet-profile"), "-lm"]
    tools.compile(*flags, *plugin("profile-generate=prof"), source, *libraries)
    tools.run("./a.out", *arguments)
    use = [*plugin("profile-use=prof"), "-fopt-info-ipa", *pkg_config("--libs", "ramet"), "-lm"]
    return tools.compile(*flags, source, *use).stderr


def assert_same_as_plain(tools, source, *runs):
    tools.compile("-O2", source, "-lm", "-o", "plain")
    for arguments in runs:
        assert tools.run("./a.out", *arguments).stdout == tools.run("./plain", *arguments).stdout


@pytest.mark.parametrize("flags", ["-O2 -g", "-O3 -flto"])
@pytest.mark.parametrize("counter", COUNTERS)
def test_constant_programs_are_unfolded(tools, counter, flags):
    source = tools.write("a.c", MACHINE + COUNTERS[counter] + CONSTANT_PROGRAMS)
    built = tools.compile(*flags.split(), "-fchecking", *plugin(), "-fopt-info-ipa", source, "-lm")
    assert "unfolded this interpreter for 23 operations" in built.stderr
    assert_same_as_plain(tools, source, [])
    built = tools.compile(*flags.split(), *plugin("stress"), "-fopt-info-ipa", source, "-lm")
    assert built.stderr.count("unfolded this interpreter") == 4
    assert tools.run("./a.out").stdout == tools.run("./plain").stdout


@pytest.mark.parametrize("counter", COUNTERS)
def test_programs_in_the_heap_are_unfolded_after_training(tools, counter):
    source = tools.write("a.c", MACHINE + COUNTERS[counter] + LOADED_PROGRAMS)
    remarks = train_and_rebuild(tools, source, ["-O2", "-fchecking"])
    assert int(re.search(r"unfolded this interpreter for (\d+)", remarks)[1]) >= 23
    assert_same_as_plain(tools, source, [], ["changed"])


def test_a_long_program_goes_on_in_the_generic_loop(tools):
    steps = "{GET, 0}, {ODD}, {UNLESS, %d}, {GET, 0}, {MUL}, {PUSH, 3}, {ADD},"
    program = "{PUSH, 1}," + "".join(steps % (7 * i + 6) for i in range(280)) + "{END}"
    main = f"""
        static const step program[] = {{{program}}};
        int main(void) {{ for (int x = 0; x < 900; x++) printf("%lu\\n", run(program, x)); }}
    """
    source = tools.write("a.c", MACHINE + COUNTERS["index"] + main)
    built = tools.compile("-O2", "-fchecking", *plugin("stress"), "-fopt-info-ipa", source, "-lm")
    assert 20 < int(re.search(r"unfolded this interpreter for (\d+)", built.stderr)[1]) < 1900
    assert_same_as_plain(tools, source, [])


@pytest.mark.parametrize("place", ["*out", "result"], ids=["local", "global"])
def test_what_a_program_stores_does_not_get_to_libm_in_a_caller(tools, place):
    source = tools.write(
        "a.c",
        """
        #include <math.h>
        #include <stdio.h>
        double result;
        static volatile int ticks;
        static const unsigned char program[] = {0, 4, 3, 1, 1, 0, 2, 0, 1, 3, 5};
        static inline void run(const unsigned char *code, int x, double *out)
        {
            double stack[8], top = x;
            for (int pc = 0, depth = 0;;)
                switch (code[pc++]) {
                case 0: top = 27; break;
                case 1: stack[depth++ & 7] = top; break;
                case 2: top = stack[--depth & 7]; break;
                case 3: if (x > 5) pc = 0, x--; break;
                case 4: ticks++; break;
                default: PLACE = top; return;
                }
        }
        __attribute__((noinline)) double root(int x)
        {
            double local, *out = &local;
            run(program, x, out);
            return cbrt(PLACE);
        }
        int main(int argc, char **argv)
        {
            for (int i = 0; i < 2000; i++)
                printf("%a\\n", root(argc));
        }
        """.replace("PLACE", place),
    )
    tools.compile("-O2", *plugin("stress"), source, "-lm")
    assert_same_as_plain(tools, source, [])


@pytest.mark.parametrize(
    "texts", [["zebra", "secrets", "are", "safe"], ["secret"] * 10], ids=["once", "ten_times"]
)
def test_text_that_is_seldom_read_stays_out_of_the_profile(tools, texts):
    source = tools.write(
        "a.c",
        """
        #include <stdio.h>
        __attribute__((noinline)) static int weigh(const char *text)
        {
            for (int sum = 0;; text++)
                switch (*text) {
                case 0: return sum;
                case 'a': sum += 3; break;
                case 'e': sum *= 5; break;
                case 's': sum ^= 7; break;
                default: sum--;
                }
        }
        int main(int argc, char **argv)
        {
            for (int i = 1; i < argc; i++)
                printf("%d\\n", weigh(argv[i]));
        }
        """,
    )
    train_and_rebuild(tools, source, ["-O2"], *texts)
    profile = "".join(path.read_text() for path in (tools.directory / "prof").iterdir())
    assert "values from" in profile
    assert "code+" not in profile


@pytest.mark.parametrize("flags", ["-O2 -g", "-O3 -flto"])
def test_a_walker_is_cloned_for_each_node_of_its_trees(tools, flags):
    source = tools.write("a.c", TREES)
    trained = ["+*x3-~x*xx", "*+x1/?x2x7"]
    remarks = train_and_rebuild(tools, source, [*flags.split(), "-fchecking"], *trained)
    assert len(re.findall(r"specialized evaluate for .*tree", remarks)) >= 8
    others = ["x", "+*x3-~x*x~x", "+*x3+~x*xx", "~~x", "*+x1?x2x", "-*x3-~x*xx"]
    assert_same_as_plain(tools, source, trained, others)


def test_constants_do_not_get_to_libm_where_a_long_program_breaks_off(tools):
    source = tools.write(
        "a.c",
        """
        #include <math.h>
        #include <stdio.h>
        static volatile int ticks;
        static const unsigned char program[] = {4, 3, 4, STEPS 6};
        __attribute__((noinline)) static void run(const unsigned char *code, int x, double *sum)
        {
            double stack[8] = {x};
            for (int pc = 0, depth = 0;;)
                switch (code[pc++]) {
                case 0: stack[++depth] = 27; break;
                case 1: *sum += stack[depth] - 3; break;
                case 2: depth--; break;
                case 3: if (x > 5) pc = 0, x--; break;
                case 4: ticks++; break;
                case 5:
                    if (x == 78) ticks++;
                    else if (x != 77) stack[depth] = cbrt(stack[depth]);
                    break;
                default: return;
                }
        }
        int main(int argc, char **argv)
        {
            double sum = 0;
            for (int i = 0; i < 200; i++)
                run(program, argc, &sum);
            printf("%a\\n", sum);
        }
        """.replace("STEPS", "0, 5, 1, 2," * 900),
    )
    tools.compile("-O2", *plugin("stress"), source, "-lm")
    assert_same_as_plain(tools, source, [])


def test_a_literal_that_plain_gcc_evaluates_is_not_hidden(tools):
    source = tools.write(
        "a.c",
        """
        #include <math.h>
        #include <stdio.h>
        static volatile int ticks;
        static const unsigned char program[] = {0, 2, 0, 3, 0, 4};
        double root;
        __attribute__((noinline)) static void run(const unsigned char *code, int x, double *other)
        {
            for (int pc = 0;;)
                switch (code[pc++]) {
                case 0: ticks++; break;
                case 1: ticks--; break;
                case 2: if (x > 5) pc = 0, x--; break;
                case 3: {
                    double cube = 27;
                    if (ticks & 1024) cube = *other;
                    root = cbrt(cube);
                    break;
                }
                default: return;
                }
        }
        int main(int argc, char **argv)
        {
            double other = argc;
            for (int i = 0; i < 200; i++)
                run(program, argc, &other);
            printf("%a\\n", root);
        }
        """,
    )
    tools.compile("-O2", *plugin(), source, "-lm")
    assert_same_as_plain(tools, source, [])


LITERAL_LEAVES = {
    "returned": """
        static double walk(const struct node *node, double x)
        {
            switch (node->tag) {
            case 0: return 27;
            case 1: return walk(node->child, x) + 0;
            case 2: return -walk(node->child, x);
            case 3: return walk(node->child, x) * x;
            default: return x;
            }
        }
        #define EVALUATE(x) walk(tree, x)""",
    "stored": """
        double factor;
        static void walk(const struct node *node, double *out)
        {
            switch (node->tag) {
            case 0: *out = 27; break;
            case 1: walk(node->child, out); factor++; break;
            case 2: walk(node->child, out); *out = -*out; break;
            case 3: walk(node->child, out); *out *= factor; break;
            default: *out = factor;
            }
        }
        #define EVALUATE(x) ({ double out; walk(tree, &out); out; })""",
}


@pytest.mark.parametrize("leaf", LITERAL_LEAVES)
def test_the_literals_of_a_walker_do_not_get_to_libm_in_its_caller(tools, leaf):
    source = tools.write(
        "a.c",
        """
        #include <math.h>
        #include <stdio.h>
        struct node { int tag; struct node *child; } nodes[] = {{2, nodes + 1}, {1, nodes + 2}, {0}};
        struct node *volatile tree = nodes;
        """
        + LITERAL_LEAVES[leaf]
        + """
        int main(void)
        {
            volatile double root;
            for (int i = 0; i < 9000; i++)
                root = cbrt(EVALUATE(i));
            printf("%a\\n", root);
        }""",
    )
    for arguments in ([], ["-fplugin-arg-ramet-stress"]):
        train_and_rebuild(tools, source, ["-O2", *plugin(), *arguments])
        assert_same_as_plain(tools, source, [])


def test_a_walker_may_hand_its_own_results_to_libm(tools):
    """Its leaves are in the node or behind it, and GCC can know neither."""
    source = tools.write(
        "a.c",
        """
        #include <math.h>
        #include <stdio.h>
        struct node { int tag; struct node *left, *right; double number, *variable; };
        double x;
        struct node nodes[] = {{2, nodes + 1, nodes + 2}, {3, nodes + 2, nodes + 3},
                               {1, .variable = &x}, {0, .number = 3}}, *volatile tree = nodes;
        static double walk(const struct node *node)
        {
            switch (node->tag) {
            case 0: return node->number;
            case 1: return *node->variable;
            case 2: return walk(node->left) * walk(node->right);
            case 3: return walk(node->left) - walk(node->right);
            case 4: return pow(walk(node->left), walk(node->right));
            default: return 0;
            }
        }
        int main(int argc, char **argv)
        {
            double sum = 0;
            nodes[1].tag += argc > 1;
            for (; x < 9000; x++)
                sum += walk(tree);
            printf("%a\\n", sum);
        }""",
    )
    assert "specialized walk for a tree of 5 tags" in train_and_rebuild(tools, source, ["-O2"])
    assert_same_as_plain(tools, source, [], ["power"])


# With an argument, it also lays out a record that training never saw.
ITERATOR = """
#include <stdio.h>
#define APART __attribute__((noinline))
struct layout { unsigned count; const unsigned short *words; };
struct field { const struct layout *layout; unsigned index, kind, radix; const unsigned *data; };
APART static void load(struct field *f)
{
    unsigned word = f->layout->words[f->index];
    f->kind = word & 3, f->radix = word >> 2;
}
APART static int next(struct field *f)
{
    if (++f->index == f->layout->count)
        return 0;
    load(f);
    return 1;
}
APART static unsigned encode(const struct field *f)
{
    unsigned x = f->data[f->index];
    return f->kind == 0 ? x / f->radix : f->kind == 1 ? x % f->radix : x * f->radix;
}
APART unsigned encode_all(const struct layout *layout, const unsigned *data)
{
    struct field f = {layout, .data = data};
    unsigned sum = 0;
    load(&f);
    do
        sum = sum * 3 + encode(&f);
    while (next(&f));
    return sum;
}
static const unsigned short words[20] = {40, 29, 14, 21, 36, 9, 9, 9, 9, 9,
                                         12, 13, 14, 16, 17, 18, 20, 21, 22, 44};
static const struct layout short_record = {5, words}, long_record = {20, words};
int main(int argc, char **argv)
{
    unsigned data[20] = {0}, sum = 0;
    for (unsigned i = 0; i < 50000; i++) {
        data[i % 20] = i * 2654435761u;
        sum += encode_all(&short_record, data);
        if (argc > 1)
            sum += encode_all(&long_record, data);
    }
    printf("%u\\n", sum);
}
"""


@pytest.mark.parametrize("flags", ["-O2 -g", "-O2 -flto"])
def test_an_iterator_over_descriptors_is_stepped_at_compile_time(tools, flags):
    source = tools.write("a.c", ITERATOR)
    remarks = train_and_rebuild(tools, source, [*flags.split(), "-fchecking"])
    for radix in (10, 7, 5, 9):
        assert re.search(rf"specialized encode\S* for .*f->radix = {radix}\b", remarks), remarks
    assert_same_as_plain(tools, source, [], ["long"])
    tools.compile("-O2", *plugin("stress", "check"), source)
    assert_same_as_plain(tools, source, ["long"])


@pytest.mark.parametrize("first", ["argc > 5", "argc <= 5"])
def test_libm_in_another_branch_is_no_obstacle(tools, first):
    branches = ["run(program, argc, &result);", "result = cbrt(result);"]
    taken, other = branches if first == "argc <= 5" else reversed(branches)
    source = tools.write(
        "a.c",
        f"""
        #include <math.h>
        double result;
        static const unsigned char program[] = {{0, 1, 2, 1, 3, 4}};
        __attribute__((noinline)) static void run(const unsigned char *code, int x, double *out)
        {{
            double top = x;
            for (int pc = 0;;)
                switch (code[pc++]) {{
                case 0: top += 27; break;
                case 1: top *= x; break;
                case 2: top -= 2; break;
                case 3: if (x > 5) pc = 0, x--; break;
                default: *out = top; return;
                }}
        }}
        void step(int argc) {{ if ({first}) {taken} else {other} }}
        """,
    )
    result = tools.compile("-O2", "-c", source, "-fopt-info-ipa", *plugin("stress"))
    assert "unfolded this interpreter" in result.stderr
