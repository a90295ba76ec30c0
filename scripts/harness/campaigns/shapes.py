"""Programs whose shape could make an analysis take quadratic time or worse.

Each is a function of a size.  It must still behave, and cost about as much per unit of size when
it grows.
"""

import functools
from collections.abc import Callable

from ..process import Failure
from .case import Case, Workshop

NOINLINE = "static __attribute__((noinline))"
DIVIDE = f"{NOINLINE} unsigned divide(unsigned x, unsigned d) {{ return x / d; }}"
STRUCT = "struct s { unsigned divisor, count; };"


def program(definitions: list[str], body: list[str]) -> str:
    main = ["int main(int argc, char **argv) { unsigned x = argc + 1000;", *body]
    return "\n".join([STRUCT, *definitions, *main, '__builtin_printf("%u\\n", x); return 0; }', ""])


def many_functions(size: int) -> str:
    groups = range(0, size, 100)
    lines = [
        f"{NOINLINE} unsigned f{i}(unsigned x, unsigned d) {{ return x / d + {i}; }}"
        for i in range(size)
    ]
    for group in groups:
        calls = (
            f"x += f{i}(x, 3) + f{i}(x, {i + 4});" for i in range(group, min(size, group + 100))
        )
        lines += [f"{NOINLINE} unsigned g{group}(unsigned x) {{", *calls, "return x; }"]
    return program(lines, [f"x = g{group}(x);" for group in groups])


def deep_chain(size: int) -> str:
    head = NOINLINE + " unsigned f{}(struct s *p, unsigned x, unsigned d)"
    lines = [f"{head.format(0)} {{ p->count++; return x / p->divisor / d; }}"]
    lines += [
        f"{head.format(i)} {{ return f{i - 1}(p, x + x / d, d) + 1; }}" for i in range(1, size)
    ]
    call = f"f{size - 1}"
    return program(
        lines, ["struct s a = {3, 0}, b = {5, 0};", f"x = {call}(&a, x, 7) + {call}(&b, x, 9);"]
    )


def recursive_ring(size: int) -> str:
    head = NOINLINE + " unsigned f{}(struct s *p, unsigned x)"
    lines = [f"{head.format(i)};" for i in range(size)]
    step = "{{ p->count++; return x ? f{}(p, x - 1) / p->divisor + x : 0; }}"
    lines += [f"{head.format(i)} {step.format((i + 1) % size)}" for i in range(size)]
    return program(lines, ["struct s a = {3, 0}, b = {5, 0};", "x = f0(&a, x) + f0(&b, x);"])


def large_switch(size: int) -> str:
    leaf = f"{NOINLINE} unsigned leaf(unsigned x, unsigned d) {{ return x / d; }}"
    cases = [f"case {i}: x += leaf(x, {i + 1}); d = {i + 2}; break;" for i in range(size)]
    head = f"{NOINLINE} unsigned f(unsigned x, unsigned which) {{ unsigned d = 1; switch (which) {{"
    calls = [f"x += f(x, {which});" for which in (*range(50), "x % 64")]
    return program([leaf, head, *cases, "} return leaf(x, d); }"], calls)


def huge_struct(size: int) -> str:
    lines = ["struct huge {", *(f"unsigned m{i};" for i in range(size)), "};"]
    lines += [f"{NOINLINE} void init(struct huge *p, unsigned n) {{"]
    lines += [*(f"p->m{i} = n + {i};" for i in range(size)), "}"]
    lines += [f"{NOINLINE} unsigned use(const struct huge *p, unsigned x) {{"]
    lines += [*(f"x = x * 3 + p->m{i};" for i in range(size)), "return x; }"]
    return program(
        lines, ["struct huge a, b; init(&a, 1); init(&b, 2); x = use(&a, x) + use(&b, x);"]
    )


def many_objects(size: int) -> str:
    use = (
        f"{NOINLINE} unsigned use(struct s *p, unsigned x) {{ p->count++; return x / p->divisor; }}"
    )
    objects = [f"struct s a{i} = {{{i % 7 + 1}, 0}};" for i in range(size)]
    return program([use], objects + [f"if (x & 1) x += use(&a{i}, x);" for i in range(size)])


def exponential_contexts(size: int) -> str:
    """Each level doubles the constants that reach the next, though a run takes only one path."""
    head = NOINLINE + " unsigned f{}(unsigned x, unsigned d)"
    lines = [f"{head.format(0)} {{ return x / (d | 1); }}"]
    step = (
        "{{ return x / (d | 1) + (x & 1 ? f{0}(x + 3, d * 6 + 1) : f{0}(x * 5 + 1, d * 7) + 1); }}"
    )
    lines += [f"{head.format(i)} {step.format(i - 1)}" for i in range(1, size)]
    return program(lines, [f"x = f{size - 1}(x, 1);"])


def long_table(size: int) -> str:
    table = (
        f"static const unsigned table[] = {{{', '.join(str(i % 97 + 1) for i in range(size))}, 0}};"
    )
    walk = f"{NOINLINE} unsigned walk(const unsigned *t, unsigned x) {{ for (; *t; t++) x += x / *t; return x; }}"
    return program([table, walk], ["x = walk(table, x) + walk(table + 1, x);"])


def variadic_calls(size: int) -> str:
    """Each has a format of its own, and one function reads the arguments of all."""
    kinds = {"u": "unsigned", "l": "unsigned long", "f": "double"}
    cases = [f"case '{c}': x = x * 3 + va_arg(ap, {kind}); break;" for c, kind in kinds.items()]
    lines = ["#include <stdarg.h>", "unsigned note(unsigned x, const char *f, ...) { va_list ap;"]
    lines += ["va_start(ap, f); for (; *f; f++) switch (*f) {", *cases, "default: x += *f; }"]
    lines += ["va_end(ap); return x % 1000; }"]
    groups = range(0, size, 20)
    for group in groups:
        calls = (
            f'if (x & {1 << i % 5}) x += note(x, "#{i}: u, f", x + {i}, {i}.5);'
            for i in range(group, group + 20)
        )
        lines += [f"{NOINLINE} unsigned g{group}(unsigned x) {{", *calls, "return x; }"]
    return program(lines, [f"x = g{group}(x);" for group in groups])


def reloading_loops(size: int) -> str:
    """One function, in which each loop may overwrite its own bound."""
    loop = "for (unsigned i = 0; i < p->count; i++) out[i + {}] += p->divisor;"
    lines = ["void fill(struct s *p, unsigned char *out) {", *map(loop.format, range(size)), "}"]
    lines += ["__typeof__(fill) *volatile hidden = fill;", f"unsigned char bytes[{size + 9}];"]
    return program(lines, ["hidden(&(struct s){x, 9}, bytes); x += bytes[8];"])


def guessed_callbacks(size: int) -> str:
    """One function calls through each field of an object that has escaped."""
    fields = [f"unsigned (*m{i})(unsigned);" for i in range(size)]
    lines = ["struct table {", *fields, "} *volatile hidden;"]
    lines += [f"static unsigned by{d}(unsigned x) {{ return x / {d} + 9; }}" for d in (3, 5)]
    lines += [f"{NOINLINE} void fill(struct table *t, int odd) {{"]
    lines += [*(f"t->m{i} = odd ? by3 : by5;" for i in range(size)), "}"]
    lines += [f"{NOINLINE} unsigned use(struct table *t, unsigned x) {{"]
    lines += [f"for (unsigned n = x % 9; n--;) x += t->m{i}(x);" for i in range(size)]
    setup = "hidden = __builtin_malloc(sizeof *hidden); fill(hidden, argc & 1);"
    return program([*lines, "return x; }"], [setup, "x = use(hidden, x);"])


def interpreter(name: str, opcodes: int) -> list[str]:
    cases = [f"case {op}: x = x * 3 + {op}; pc++; break;" for op in range(2, opcodes)]
    jump = "case 1: pc += 1 + (x & 1); break;"
    head = f"{NOINLINE} unsigned {name}(const unsigned *code, unsigned x) {{"
    return [
        head,
        "for (unsigned pc = 0;;) switch (code[pc]) {",
        jump,
        *cases,
        "default: return x; } }",
    ]


def long_program(size: int) -> str:
    """As many opcodes as steps, and every third step is a branch."""
    steps = ", ".join(str(i if i % 3 else 1) for i in range(2, size))
    lines = [f"static const unsigned code[] = {{{steps}, 0, 0}};", *interpreter("run", size)]
    return program(lines, ["for (int i = 0; i < 99 * argc; i++) x = run(code, x);"])


def many_programs(size: int) -> str:
    """One interpreter runs them all."""
    lines = interpreter("run", 12)
    for i in range(size):
        steps = ", ".join(str(int(digit) + 2) for digit in str(i))
        lines += [f"static const unsigned code{i}[] = {{2, 1, {steps}, 0, 0}};"]
    calls = [f"x += run(code{i}, x);" for i in range(size)]
    return program(lines, ["for (int i = 0; i < 99 * argc; i++) {", *calls, "}"])


def many_formats(size: int) -> str:
    lines = ["#include <stdio.h>"]
    head = NOINLINE + " unsigned f{}(unsigned x) {{ char text[40];"
    loop = 'for (unsigned n = x % 9; n--;) x += snprintf(text, 40, "%u:{}:%x", x, n) + text[1];'
    lines += [f"{head.format(i)} {loop.format(i)} return x; }}" for i in range(size)]
    return program(lines, [f"x = f{i}(x);" for i in range(size)])


def scoped_buffers(size: int) -> str:
    """One loop, in which each block takes the address of an array of its own."""
    mix = "__attribute__((noipa)) unsigned mix(char *p, unsigned x) { *p = x; return x * 3 + *p; }"
    blocks = [f"{{ char text[32]; x = mix(text + x % 32, x + {i}); }}" for i in range(size)]
    head = NOINLINE + " unsigned run(unsigned x, unsigned d) { for (int n = x % 9; n--; x /= d) {"
    return program([mix, head, *blocks, "} return x; }"], ["x = run(x, 3);"])


def sensitive_fields(size: int) -> str:
    """Every field of a struct gets to an operation that notices constants."""
    return huge_struct(size).replace("return x; }", "return x + __builtin_constant_p(x); }")


def sensitive_chain(size: int) -> str:
    """The result of each function gets to such an operation, through all its callers."""
    return deep_chain(size).replace(
        "__builtin_printf(", "x += __builtin_constant_p(x); __builtin_printf("
    )


def deciding_tests(size: int) -> str:
    """A long chain of tests picks the constant that such an operation gets."""
    tests = [f"if (input == {i}) {{ input = 0; picked = {i * i}; }} else" for i in range(size)]
    pick = [f"{NOINLINE} unsigned pick(void) {{ unsigned picked;", *tests, "picked = 1;"]
    pick += ["return picked + __builtin_constant_p(picked); }"]
    return program(
        ["volatile unsigned input;", DIVIDE, *pick], ["x = divide(x, 3) / divide(x, 7) + pick();"]
    )


def fed_stores(size: int) -> str:
    """Each result that is found to get to such an operation shows a store that holds the next."""
    lines = [DIVIDE]
    lines += [f"{NOINLINE} int read{i}(int *p) {{ return *p * {i}; }}" for i in range(size + 1)]
    lines += ["int first(int *p) { return __builtin_constant_p(read0(p)); }"]
    lines += [
        f"int step{i}(int *to, int *p) {{ *to = read{i + 1}(p); return read{i}(p); }}"
        for i in range(size)
    ]
    return program(lines, ["x = divide(x, 3) + divide(x, 7);"])


SHAPES: dict[Callable[[int], str], int] = {
    many_functions: 50_000,
    deep_chain: 10_000,
    recursive_ring: 10_000,
    large_switch: 10_000,
    huge_struct: 10_000,
    many_objects: 2_000,
    exponential_contexts: 2_000,
    long_table: 1_000_000,
    variadic_calls: 10_000,
    reloading_loops: 2_000,
    guessed_callbacks: 2_000,
    long_program: 2_000,
    many_programs: 5_000,
    many_formats: 4_000,
    scoped_buffers: 1_000,
    sensitive_fields: 10_000,
    sensitive_chain: 10_000,
    deciding_tests: 4_000,
    fed_stores: 5_000,
}


def check(shape: Callable[[int], str], size: int, plugin: tuple[str, ...], shop: Workshop) -> None:
    shop.compile_seconds = 900
    (shop.directory / "shape.c").write_text(shape(size))
    plain = shop.compile(["-O2", "shape.c", "-o", "expected"], None)
    built = shop.compile(["-O2", "shape.c", "-o", "program"], plugin)
    shop.note = (
        f"{built.seconds:.1f} s and {built.peak_bytes >> 20} MiB; "
        f"without Ramet {plain.seconds:.1f} s and {plain.peak_bytes >> 20} MiB"
    )
    if shop.execute("./program") != shop.execute("./expected"):
        raise Failure("the output differs from plain GCC's")


def cases(divisors: tuple[int, ...] = (4, 1), plugin: tuple[str, ...] = ()) -> list[Case]:
    return [
        Case(f"{shape.__name__}/{size}", functools.partial(check, shape, size, plugin))
        for shape, full in SHAPES.items()
        for size in (full // divisor for divisor in divisors)
    ]
