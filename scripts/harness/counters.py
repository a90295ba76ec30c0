"""Random loops that compare their counter with an edge, and use it once they have ended.

Callers pass some of the start, the bound and the edge as constants.  The others take every small value,
so a loop also runs with no trip, with one, and from beyond its bound or its edge.
"""

import random

FUNCTIONS = 10

TYPES = ["int", "unsigned", "long", "unsigned long", "short", "unsigned char"]
# The start, the bound and the edge lie between 0 and 12, and no counter wraps.
LOOPS = [
    "for (; i < bound; i += {step}) {{ BODY }}",
    "for (; i <= bound; i += {step}) {{ BODY }}",
    "for (; i > bound; i--) {{ BODY }}",
    "for (; i != start + bound; i++) {{ BODY }}",
    "for (;; i++) {{ BODY if (i >= bound) break; last = i; }}",
    "do {{ BODY }} while ((i += {step}) < bound);",
    "do {{ BODY }} while (++i < (bound & 3));",
    "do {{ BODY }} while (i++ < bound);",
    "i++; do {{ BODY }} while (--i > bound);",
    "while (i++ < bound) {{ BODY }}",
]
TESTS = ["i < edge", "i <= edge", "i > edge", "i >= edge", "i == edge", "i + 2 > edge", "edge & 1"]
VALUES = ["i", "i", "edge", "last", "2", "cells[i]", "cells[i + 1]", "i * edge", "sum / (edge + 1)"]
STATEMENTS = [
    "last = {value};",
    "last = i; if ({test}) last = {value};",
    "if ({test}) sum += {value};",
    "if ({test}) cells[i] = {value}; else last = {value};",
    "cells[i + 1] = cells[i] + {value};",
    "cells[i] = {value};",
    "sum = sum * 3 + {value};",
    "if ({test}) break;",
    "for (unsigned k = 0; k < edge; k++) cells[k + i] += {value};",
]


def function(dice: random.Random, number: int) -> str:
    def fill(text: str) -> str:
        return text.format(
            step=dice.choice([1, 1, 2, 3]), test=dice.choice(TESTS), value=dice.choice(VALUES)
        )

    body = " ".join(map(fill, dice.choices(STATEMENTS, k=dice.choice([1, 1, 2, 3]))))
    counter = dice.choice(TYPES)
    return f"""
        __attribute__((noinline)) static unsigned
        loop{number}({counter} start, {counter} bound, {counter} edge, unsigned sum)
        {{
            for (unsigned k = 0; k < sum % 64; k++)
                sink = k / (edge + 1) + k % (bound + 1) + k / (start + 1);
            unsigned last = 0;
            {counter} i = start;
            {fill(dice.choice(LOOPS)).replace("BODY", body)}
            return (sum * 31 + last) * 31 + i;
        }}"""


def call(dice: random.Random, number: int) -> str:
    arguments = [
        dice.choice(
            [name, name, "0", str(dice.randrange(13))] if name != "edge" else [name, "5", "2"]
        )
        for name in ("start", "bound", "edge")
    ]
    return f"sum += loop{number}({', '.join(arguments)}, sum);"


def generate(seed: int) -> str:
    dice = random.Random(seed)
    return f"""
        #include <stdio.h>
        #include <stdlib.h>
        static unsigned cells[64];
        volatile unsigned sink;
        {"".join(function(dice, number) for number in range(FUNCTIONS))}
        int main(int argc, char **argv)
        {{
            unsigned sum = atoi(argv[argc - 1]);
            for (int run = 0; run < 13 * 13 * 13; run++) {{
                int start = run % 13, bound = run / 13 % 13, edge = run / 169;
                {" ".join(call(dice, number % FUNCTIONS) for number in range(2 * FUNCTIONS))}
                sum = sum * 31 + cells[run % 64];
            }}
            printf("%u\\n", sum);
        }}
    """
