"""Random programs with cycles, inlining, splitting, tail calls and pointers get exact hints.

RAMET_CONTEXT_SEEDS=N runs a longer campaign.
"""

import os
import random

import pytest
from hints import Program

FUNCTIONS = 14
PREFIXES = ["static", "static inline", "NOINLINE static", "", "NOINLINE"]
TRAINING_FLAGS = [["-O2"], ["-O1"], ["-O3", "-g"], ["-O2", "-flto"], ["-O2", "-fPIE", "-pie"]]


def random_call(chance, path):
    """Returns the callee's number, or None for an allocation, and the call's text."""
    kind, callee = chance.random(), chance.randrange(FUNCTIONS)
    if kind < 0.3:
        return None, chance.choice(["malloc(size)", "hook(size)"])
    return callee, f"{f'table[{callee}]' if kind < 0.45 else f'f{callee}'}({path}, size)"


def random_program(chance):
    signatures = [
        f"{chance.choice(PREFIXES)} void *f{i}(const char *path, size_t size)"
        for i in range(FUNCTIONS)
    ]
    lines = [f"{signature};" for signature in signatures]
    lines.append("static void *(*volatile hook)(size_t) = malloc;")
    lines.append(f"static void *(*volatile table[{FUNCTIONS}])(const char *, size_t);")
    callees = []
    for signature in signatures:
        calls = [random_call(chance, "path + 1") for _ in range(chance.randint(1, 3))]
        callees.append([callee for callee, _ in calls])
        lines += [
            f"{signature} {{",
            chance.choice(["", "if (__builtin_expect(!size, 1)) return 0;"]),
        ]
        result = chance.choice(["return", "return kept ="])
        body = [f"if (*path == '{i}') {result} {text};" for i, (_, text) in enumerate(calls)]
        lines += [*body, "return 0; }"]

    lines.append("int main(void) {")
    lines += [f"table[{i}] = f{i};" for i in range(FUNCTIONS)]
    for _ in range(60):
        function = root = chance.randrange(FUNCTIONS)
        walk = []
        while function is not None and len(walk) < 10:
            walk.append((function, chance.randrange(len(callees[function]))))
            function = callees[function][walk[-1][1]]
        if function is None and max(map(walk.count, walk)) < 3:
            path = "".join(str(choice) for _, choice in walk)
            size = chance.choice(["HOT", "COLD", "NEITHER"])
            lines.append(f'kept = f{root}("{path}", {size});')
    return "\n".join([*lines, "kept = malloc(COLD); }"])


@pytest.mark.parametrize("seed", range(int(os.environ.get("RAMET_CONTEXT_SEEDS", "5"))))
def test_random_program(tools, recorder, seed):
    program = Program(tools, recorder, TRAINING_FLAGS[seed % len(TRAINING_FLAGS)])
    program.write("app.c", random_program(random.Random(seed)))
    program.check_exact("growth=unlimited", flags=["-flto=1"] * (seed % 2))
