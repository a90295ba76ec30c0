"""Random loops whose stores may hit what they load again in each trip.

All buffers lie in one block, and each loop runs with its output at every distance from its settings.
Bounds and offsets are masked, so whatever is overwritten, the loop ends and stays within the block.
"""

import random

LOOPS = 8

BOUNDS = ["n", "(s->count & 31)", "(s->count & 15) + (s->offset & 7)"]

# Each declares `i`, which is between 0 and 255 in the body.
HEADS = [
    "for ({type} i = 0; i < BOUND; i++)",
    "for ({type} i = 1; i <= BOUND; i += {step})",
    "for ({type} i = BOUND; i > 0; i--)",
    "for ({type} i = 0; i != n * {step}; i += {step})",
    "for (int i = BOUND; i >= 0; i -= {step})",
    "for (unsigned char i = 250; i != (unsigned char)(250 + n); i++)",
    "for (unsigned char i = 5; i != (unsigned char)(5 - n); i--)",
    "for ({type} i = 0, more = 1; more; more = ++i < BOUND)",
]
INDICES = [
    "i",
    "i",
    "i + 1",
    "-(long)i",
    "2 * i",
    "i * stride",
    "i + (s->offset & 7)",
    "(unsigned char)(i + 240)",
    "(signed char)(i + 120)",
    "in[i] & 7",
    "3",
    "1L << (i & 3)",
]
VALUES = ["s->gain", "in[i]", "*total", "s->taps[1]", "in[2]", "s->offset", "(unsigned)i", "global"]
STATEMENTS = [
    "out[{index}] = {value} + {other};",
    "out[{index}] = {value} * 3 + {other};",
    "bytes[{index}] ^= {value};",
    "*total += {value};",
    "s->taps[1] = s->taps[0], s->taps[0] = {value};",
    "sum = sum * 3 + {value};",
    "if (in[i] & 1) out[{index}] = {value};",
    "if ({value} % 29 == 0) break;",
    "*walker = {value}, walker += {step};",
    "*walker = {value}, walker -= stride;",
    "global += {value};",
]


def loop(dice: random.Random, number: int) -> str:
    def fill(text: str) -> str:
        return text.format(
            type=dice.choice(["unsigned", "int", "unsigned long", "unsigned short"]),
            step=dice.randint(1, 3),
            index=dice.choice(INDICES),
            value=dice.choice(VALUES),
            other=dice.choice(VALUES),
        )

    head = fill(dice.choice(HEADS)).replace("BOUND", dice.choice(BOUNDS))
    body = [dice.choice(STATEMENTS[:3]), *dice.choices(STATEMENTS, k=dice.randrange(4))]
    dice.shuffle(body)
    return f"""
        __attribute__((noinline)) unsigned loop{number}(PARAMETERS)
        {{
            unsigned sum = 0, *walker = out;
            unsigned char *bytes = (unsigned char *)out;
            {head} {{ {" ".join(map(fill, body))} }}
            return sum;
        }}"""


def generate(seed: int) -> str:
    dice = random.Random(seed)
    return f"""
        #include <stdio.h>
        #include <stdlib.h>
        #define PARAMETERS struct settings *s, unsigned *out, const unsigned *in, unsigned *total, \\
            unsigned n, int stride
        struct settings {{ unsigned count, gain, offset, taps[2]; }};
        unsigned global;
        {"".join(loop(dice, number) for number in range(LOOPS))}
        unsigned (*volatile loops[])(PARAMETERS) = {{{", ".join(f"loop{i}" for i in range(LOOPS))}}};
        int main(int argc, char **argv)
        {{
            unsigned *block = malloc(4096 * sizeof *block), *middle = block + 2048;
            unsigned noise = atoi(argv[argc - 1]), sum = 0;
            for (int i = 0; i < 4096; i++)
                block[i] = (noise = noise * 1664525 + 1013904223) >> 8;
            for (int run = 0; run < 900 * {LOOPS}; run++) {{
                noise = noise * 1664525 + 1013904223;
                int distance = run / {LOOPS} % 300 - 150;
                for (int i = -4; i < 12; i++)
                    middle[i] += noise >> (i + 4);
                unsigned *total = noise >> 30 ? middle + (noise >> 8) % 256 - 128 : &global;
                sum = sum * 31 + loops[run % {LOOPS}](
                    (struct settings *)middle, middle + (run & 64 ? distance : distance / 4),
                    middle + (noise >> 16) % 64 - 32, total, (noise >> 12) % 24, noise >> 28 & 3);
            }}
            for (int i = 0; i < 4096; i++)
                sum = sum * 31 + block[i];
            printf("%u %u\\n", sum, global);
        }}
    """
