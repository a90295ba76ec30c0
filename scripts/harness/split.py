"""Splits a kernel into a library, its header and a caller, as a project would have them.

The library is what stands before the marker.  The kernels are formatted by clang-format, so a
definition starts in the first column, and a function's braces stand there too.
"""

import re
from pathlib import Path

MARKER = "/* The caller. */\n"
FUNCTION = re.compile(r"^static ([^;{=]*\))\s*\{(?: [^\n]* |\n.*?\n)\}\n", re.MULTILINE | re.DOTALL)
VARIABLE = re.compile(r"^static ([^;]*);", re.MULTILINE)
INITIALIZER = re.compile(r" =\s.*", re.DOTALL)


def split_kernel(kernel: Path, directory: Path) -> list[Path]:
    """Writes the three files, unless they are there, and returns the two to compile."""
    library, caller = directory / "library.c", directory / "caller.c"
    if not caller.exists():
        before, after = kernel.read_text().split(MARKER)
        declared = FUNCTION.sub(r"\1;\n", before)
        variables = [f"{text};\n" for text in VARIABLE.findall(declared)]
        functions = [match[0].removeprefix("static ") for match in FUNCTION.finditer(before)]
        header = VARIABLE.sub(lambda match: f"extern {INITIALIZER.sub('', match[1])};", declared)
        (directory / "library.h").write_text(header)
        library.write_text("".join(['#include "library.h"\n', *variables, *functions]))
        caller.write_text(f'#include "library.h"\n{after}')
    return [library, caller]
