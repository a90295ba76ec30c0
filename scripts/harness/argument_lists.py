"""Writes random C programs that pass variadic arguments, and print a hash of what arrives.

Each variadic function has a protocol, which says where its list ends and what is in it, and a way
of handing the list to the code that reads it.
"""

import random
from dataclasses import dataclass

PRELUDE = """\
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
typedef unsigned long long wide;
struct three { char a, b, c; };
struct pair { int a, b; };
struct mixed { double a; int b; };
struct large { long long a, b, c; short d; };
struct __attribute__((aligned(32))) aligned { int a; };
struct holder { int count; va_list list; };
typedef int vector __attribute__((vector_size(16)));
#ifdef __SIZEOF_INT128__
typedef __int128 widest;
#else
typedef long long widest;
#endif
static wide hash;
static int cells[4];
static void mix(wide x) { hash = (hash ^ x) * 1099511628211u + (hash >> 29); }
static int twice(int x) { return 2 * x; }
static int next(int x) { return x + 1; }
__attribute__((noipa)) static void print(const char *format, va_list ap)
{
    char text[200];
    vsnprintf(text, sizeof text, format, ap);
    for (const char *at = text; *at; at++) mix(*at);
}
"""


@dataclass(frozen=True)
class Kind:
    type: str
    make: str  # from the integer N
    use: str = "mix(v);"


PLAIN = {
    "i": Kind("int", "N"),
    "c": Kind("int", "(signed char)N"),
    "u": Kind("unsigned", "-1u - N"),
    "l": Kind("long long", "N * -77777777777"),
    "d": Kind("double", "N / 4.0", "mix((long long)(v * 8));"),
    "f": Kind("double", "(float)N", "mix((long long)v);"),
    "s": Kind("const char *", '(N & 1 ? "odd" : "even")', "mix(strlen(v) + *v);"),
    "p": Kind("int *", "&cells[N & 3]", "mix(++*v + (v == cells + 1));"),
    "o": Kind("int *", "&local", "*v += 3;"),
    "k": Kind("__typeof__(&next)", "(N & 2 ? twice : next)", "mix(v(5));"),
    "n": Kind("long", "(long)N", ""),
    "3": Kind("struct three", "(struct three){1, N, 3}", "mix(v.a + v.b * v.c);"),
    "2": Kind("struct pair", "(struct pair){N, 9}", "mix(v.a * 3 + v.b);"),
    "m": Kind("struct mixed", "(struct mixed){N, 4}", "mix((int)v.a + v.b);"),
    "g": Kind("struct large", "(struct large){N, 2, N, 4}", "mix(v.a + v.b * v.c + v.d);"),
    "z": Kind("_Complex double", "(N + 2.0i)", "mix((int)(__real__ v + __imag__ v));"),
}
PADDED = {
    "L": Kind("long double", "N / 2.0L", "mix((int)(v * 2));"),
    "W": Kind("widest", "(widest)N", "mix(v);"),
    "A": Kind("struct aligned", "(struct aligned){N}", "mix(v.a);"),
    "V": Kind("vector", "(vector){1, N, 3, 4}", "mix(v[1] + v[3]);"),
}
KINDS = PLAIN | PADDED
PRINTED = {"i": "%d", "u": "%x", "l": "%lld", "d": "%.2f", "s": "%s", "L": "%Lf"}

# The loop over a list, for each protocol.  STEP reads one argument of kind `c`.
LOOPS = {
    "format": "for (const char *at = key; *at; at++) { char c = *at; STEP }",
    "count": "for (int i = 0; i < key; i++) { char c = FIRST; STEP }",
    "tags": "for (int c; (c = va_arg(LIST, int));) { STEP }",
    "sentinel": "for (const char *s; (s = va_arg(LIST, const char *));) mix(strlen(s) + key);",
}

# The body of the variadic function.  READ takes a va_list, and LOOP reads `ap` in place.
WAYS = [
    "START(ap); LOOP END(ap);",
    "START(ap); READ(key, ap); END(ap);",
    "START(ap); READ(key, ap); END(ap); START(ap); LOOP END(ap);",
    "va_list b; START(ap); va_copy(b, ap); READ(key, b); END(b); LOOP END(ap);",
    "va_list b; START(ap); START(b); READ(key, b); READ(key, ap); END(ap); END(b);",
    "START(ap); TWICE(key, ap); END(ap);",
    "START(ap); DEEP(key, &ap, 2); END(ap);",
    "START(ap); if (hash & 4) READ(key, ap); else { LOOP } END(ap);",
    "struct holder h = {7}; START(h.list); HELD(key, &h); END(h.list);",
    "static struct holder h; START(h.list); HELD(key, &h); END(h.list);",
    "START(ap); (hash & 2 ? READ : TWICE)(key, ap); END(ap);",
    "START(ap); UNSEEN(key, ap); END(ap);",
]
HELPERS = """
LINKAGE void TWICE(KEY key, va_list ap)
{ va_list b; va_copy(b, ap); READ(key, ap); READ(key, b); va_end(b); }
LINKAGE void DEEP(KEY key, va_list *ap, int n)
{ if (n) DEEP(key, ap, n - 1); else READ(key, *ap); mix(n); }
LINKAGE void HELD(KEY key, struct holder *h) { READ(key, h->list); mix(h->count++); }
__attribute__((noipa)) static void UNSEEN(KEY key, va_list ap) { READ(key, ap); }
"""


class Function:
    def __init__(self, chance: random.Random, name: str) -> None:
        self.chance, self.name = chance, name
        self.protocol = chance.choice(list(LOOPS))
        self.kinds = chance.sample(list(PLAIN), chance.randint(2, 6))
        self.kinds += chance.sample(list(PADDED), chance.choice([0, 0, 1, 2]))
        self.prints_rest = self.protocol == "format" and chance.random() < 0.4

    def linkage(self) -> str:
        return self.chance.choice(["static", "static", "", "static __attribute__((noinline))"])

    def switch(self, list_name: str) -> str:
        cases = [
            f"case '{c}': {{ {KINDS[c].type} v = va_arg({list_name}, {KINDS[c].type}); "
            f"{KINDS[c].use} break; }}"
            for c in self.kinds
        ]
        return f"switch (c) {{ {' '.join(cases)} }}"

    def loop(self, list_name: str, address: str) -> str:
        step = self.switch("LIST")
        if address and self.chance.random() < 0.5:
            step = f"{self.name}_step(c, {address});"
        if self.prints_rest:
            step = f"if (c == '%') {{ print(at, LIST); break; }} {step}"
        if self.chance.random() < 0.2:
            step += " if (hash % 11 == 0) break;"
        loop = LOOPS[self.protocol].replace("STEP", step).replace("FIRST", f"'{self.kinds[0]}'")
        return loop.replace("LIST", list_name)

    def definition(self) -> str:
        way = self.chance.choice(WAYS).replace("LOOP", self.loop("ap", "&ap"))
        text = f"""
LINKAGE void {self.name}_step(char c, va_list *ap) {{ {self.switch("*ap")} }}
LINKAGE void READ(KEY key, va_list ap) {{ {self.loop("ap", "")} }}{HELPERS}
#define START(list) va_start(list, key)
#define END va_end
LINKAGE wide {self.name}(double scale, KEY key, ...)
{{ va_list ap; mix((int)scale); {way} return hash; }}
"""
        for word in ("READ", "TWICE", "DEEP", "HELD", "UNSEEN"):
            text = text.replace(word, f"{self.name}_{word.lower()}")
        while "LINKAGE" in text:
            text = text.replace("LINKAGE", self.linkage(), 1)
        return text.replace("KEY", "const char *" if self.protocol == "format" else "int")

    def argument(self, kind: str) -> str:
        number = self.chance.choice(["0", "1", "6", "(-3)", "seed", "round", "(seed + round)"])
        return KINDS[kind].make.replace("N", number)

    def call(self) -> str:
        chance = self.chance
        count = chance.choice([0, 1, 2, 3, 4, 5, 8, 12, 20])
        kinds = chance.choices(self.kinds, k=count)
        key = str(count)
        if self.protocol == "format":
            rest = chance.choices(list(PRINTED), k=chance.randint(0, 3) * self.prints_rest)
            key = f'"{"".join(kinds)}{"".join(PRINTED[kind] for kind in rest)}"'
            arguments = [self.argument(kind) for kind in kinds + rest]
        elif self.protocol == "count":
            arguments = [self.argument(self.kinds[0]) for _ in kinds]
            key = chance.choice([key, key, f"round % {count + 1}"])
        elif self.protocol == "tags":
            arguments = [*(f"'{kind}', {self.argument(kind)}" for kind in kinds), "0"]
        else:
            early = ['(round & 1 ? "maybe" : NULL)']
            arguments = [chance.choice([self.argument("s")] * 5 + early) for _ in kinds] + ["NULL"]
        callee = chance.choice([self.name] * 6 + [f"{self.name}_pointer"])
        return f"mix({callee}({', '.join(['2', key, *arguments])}) + local);"


def generate(seed: int) -> str:
    chance = random.Random(seed)
    functions = [Function(chance, f"f{number}") for number in range(3)]
    lines = [PRELUDE, *(function.definition() for function in functions)]
    lines += [f"static __typeof__(&{f.name}) {f.name}_pointer = {f.name};" for f in functions]
    lines += ["int main(int argc, char **argv) {", "int seed = atoi(argv[1]), local = 1;"]
    lines += ["for (int round = 0; round < 40 + seed; round++) {"]
    lines += [chance.choice(functions).call() for _ in range(9)]
    return "\n".join([*lines, '} printf("%llx\\n", hash); return 0; }', ""])
