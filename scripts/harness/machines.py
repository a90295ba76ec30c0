"""Random interpreters, and random loops over settings that change under them.

The program's argument picks what goes wrong: with 1 little does, so training finds steady opcodes and
settings, and with 2 they change in callees, through aliases, from a signal handler, and by freeing
and reusing their object.  Indices are masked and jumps burn fuel, so there is no undefined behaviour.
"""

import random

LENGTH = 32

PRELUDE = """
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define APART __attribute__((noinline))
struct step { unsigned char op, operand; };
struct settings { unsigned (*filter)(unsigned); unsigned radix, taps, flags; };
struct machine { const struct step *ip; unsigned pc, depth, stack[8]; };
static struct settings *settings;
static struct machine *running;
static struct step *heap_code;
static unsigned input, events;
static unsigned halve(unsigned x) { return x / 2; }
static unsigned flip(unsigned x) { return ~x; }
static unsigned count(unsigned x) { return x + events++; }
static void on_signal(int number) { settings->taps = 1 + number % 3; }
APART static struct settings *configure(unsigned (*filter)(unsigned), unsigned radix)
{
    struct settings *made = malloc(sizeof *made);
    *made = (struct settings){filter, radix, 3, 5};
    return made;
}
APART static void disturb(unsigned x)
{
    if (input == 1 || x % 5)
        return;
    switch (events++ % 8) {
    case 0: settings->radix = 2 + x % 11; break;
    case 1: memcpy((char *)settings + sizeof(void *), &(unsigned){7}, sizeof(unsigned)); break;
    case 2: raise(SIGUSR1); break;
    case 3: free(settings), settings = configure(x & 1 ? flip : count, 10); break;
    case 4: settings->flags ^= 1u << x % 7; break;
    case 5: heap_code[x % 24].operand ^= 1; break;
    case 6: heap_code[x % 24].op = x % 7; break;
    default: running->pc = x % 24, running->depth += x;
    }
}
"""

# How the counter is declared, read and stepped, set to `target`, and moved on by one.
COUNTERS = [
    ("unsigned pc = 0;", "&code[pc++ % 32]", "pc = target", "pc++"),
    ("unsigned char pc = 224;", "&code[pc++ % 32]", "pc = target + 224", "pc++"),
    ("const struct step *ip = code;", "ip++", "ip = code + target", "ip++"),
    ("vm->pc = 0;", "&code[vm->pc++]", "vm->pc = target", "vm->pc++"),
    ("vm->ip = code;", "vm->ip++", "vm->ip = code + target", "vm->ip++"),
]

STACKS = [
    "unsigned depth = 0, stack[8] = {0};",
    "vm->depth = 0;\n#define depth vm->depth\n#define stack vm->stack",
]

# The first seven may replace any other.  Jumps end within the first 24 steps, and the rest stop.
OPERATIONS = [
    "stack[depth++ % 8] = now->operand;",
    "stack[depth++ % 8] = x;",
    "depth--, TOP += stack[depth % 8];",
    "depth--, TOP ^= stack[depth % 8] * 31;",
    "x = TOP % settings->radix + x / 3;",
    "TOP = settings->filter(TOP);",
    "disturb(x + TOP);",
    "stack[now->operand % 8] += x;",
    "if (TOP & 1) { SKIP; }",
    "if (fuel && fuel--) { target = now->operand % 24; JUMP; }",
    "if (stack[--depth % 8] & 2 && fuel && fuel--) { target = now->operand % 24; JUMP; }",
    "if (fuel && fuel--) { target = TOP % 24; JUMP; }",
    "*alias = x % 24;",
]

STATEMENTS = [
    "sum += x % S->radix;",
    "sum = sum * 3 + S->filter(x + i);",
    "for (unsigned t = 0; t < S->taps; t++) sum += (x >> t) / S->radix;",
    "{ unsigned f = S->flags; sum += (f & 1 ? x / (i + 1) : x) + (f & 4 ? x % (i + 2) : 1); }",
    "sum ^= digits(S, x + i);",
    "if (S->filter(i) & 1) continue;",
    "if (S->radix == 7) break;",
    "*alias = 2 + (x + i) % 3;",
    "disturb(x + i), s = settings;",
]


def interpreter(dice: random.Random) -> str:
    declaration, fetch, jump, skip = dice.choice(COUNTERS)
    used = [*range(7), *dice.sample(range(7, len(OPERATIONS)), dice.randint(1, 4))]
    length = dice.randint(4, 24)
    steps = [f"{{{dice.choice(used)}, {dice.randrange(length)}}}" for _ in range(length)]
    steps += ["{99}"] * (LENGTH - length)
    cases = "\n".join(f"case {op}: {OPERATIONS[op]} break;" for op in sorted(used))
    return f"""
        static const struct step program[{LENGTH}] = {{{", ".join(steps)}}};
        #define TOP stack[(depth - 1) % 8]
        #define JUMP {jump}
        #define SKIP {skip}
        {dice.choice(["APART", ""])} static unsigned run(
            const struct step *code, struct machine *vm, unsigned *alias, unsigned x)
        {{
            unsigned target, fuel = 9;
            {declaration}
            {dice.choice(STACKS)}
            for (unsigned trips = 0; trips < 500; trips++) {{
                const struct step *now = {fetch};
                switch (now->op) {{
                {cases}
                default: return x + TOP;
                }}
            }}
            return x;
        }}
        #undef depth
        #undef stack"""


def loop(dice: random.Random) -> str:
    before, inside = dice.choices(STATEMENTS[:5], k=2), dice.choices(STATEMENTS, k=4)
    return f"""
        #define S {dice.choice(["s", "settings"])}
        APART static unsigned digits(const struct settings *s, unsigned n)
        {{
            return n < s->radix ? s->filter(n) : digits(s, n / s->radix) + n % s->radix;
        }}
        APART static unsigned work(struct settings *s, unsigned *alias, unsigned x)
        {{
            unsigned sum = 0, i = 0;
            {" ".join(before[: dice.randrange(3)])}
            for (; i < x % 19; i++) {{ {" ".join(inside)} }}
            return sum;
        }}"""


def generate(seed: int) -> str:
    dice = random.Random(seed)
    return f"""{PRELUDE}{interpreter(dice)}{loop(dice)}
        int main(int argc, char **argv)
        {{
            static struct machine machine;
            static struct settings fixed = {{halve, 10, 3, 5}};
            unsigned sum = 0, spare = 0;
            input = atoi(argv[argc - 1]);
            signal(SIGUSR1, on_signal);
            settings = configure(halve, {dice.choice(["10", "9 + input"])});
            running = &machine;
            heap_code = memcpy(malloc(sizeof program), program, sizeof program);
            for (unsigned x = 0; x < 600; x++) {{
                int aliases = input == 2 && x % 3 == 0;
                sum += run({dice.choice(["program", "heap_code"])}, &machine,
                           aliases ? &machine.pc : &spare, x * 2654435761u);
                sum = sum * 31 + work(x % 2 ? &fixed : settings, aliases ? &fixed.radix : &spare, x);
            }}
            printf("%u %u\\n", sum, events);
        }}
    """
