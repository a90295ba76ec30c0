"""What the tests of build systems and of the manual share."""

import os
import re
import shutil
import time

from toolchain import CC, CXX, PREFIX, ROOT

SOURCES = ["src/allocate.c", "src/inventory.c", "src/main.c"]
OBJECTS = ["allocate.o", "inventory.o", "main.o"]
TOTAL = "970620250 crates\n"  # what the examples print


def environment(prefix=PREFIX):
    """As docs/install.md sets it up for a prefix of one's own."""
    return {
        "CC": CC,
        "CXX": CXX,
        "PATH": f"{prefix / 'bin'}:{os.environ['PATH']}",
        "PKG_CONFIG_PATH": str(prefix / "lib" / "pkgconfig"),
        "ACLOCAL_PATH": str(prefix / "share" / "aclocal"),
        "LD_LIBRARY_PATH": "",
    }


def copy_example(tools, name):
    shutil.copytree(ROOT / "examples" / name, tools.directory, dirs_exist_ok=True)


def placed(tools, program):
    """The bytes that an example placed apart, by temperature."""
    result = tools.run(program, env={"RAMET_STATS": "1", "LD_LIBRARY_PATH": ""})
    assert result.stdout == TOTAL
    rows = re.findall(r"ramet: (cold|hot) .* (\d+) bytes placed apart", result.stderr)
    return {temperature: int(size) for temperature, size in rows if int(size)}


def state_temperature(source, target, temperature):
    """Writes a copy of a profile in which every context has this temperature."""
    time.sleep(0.02)  # file times tick in hundredths of a second at worst
    text = re.sub(
        r"(?m)( calloc)( cold| hot)?( allocations=)", rf"\1 {temperature}\3", source.read_text()
    )
    target.write_text(text)
