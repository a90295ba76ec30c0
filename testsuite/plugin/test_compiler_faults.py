"""Builds that default settings once changed or broke.

A case is a file in testsuite/faults/compiler, or a folder with a `run` script.  Its opening comment
has the commands, indented, and all of them must succeed.
"""

import re
import shutil

import pytest
from projects import environment
from test_flags import multilib, on_x86
from toolchain import CC, CXX, PREFIX, TESTSUITE

CASES = sorted((TESTSUITE / "faults" / "compiler").iterdir())


def commands_of(case):
    header = (case / "run").read_text() if case.is_dir() else case.read_text().split("*/")[0]
    commands = "\n".join(re.findall(r"(?m)^(?: \*|#)   (.*)$", header)).replace("\\\n", " ")
    return commands.splitlines(), "Only without LTO" not in header


def marked(case):
    is_32_bit = any("-m32" in command for command in commands_of(case)[0])
    return pytest.param(case, marks=[on_x86, multilib] * is_32_bit, id=case.stem)


@pytest.mark.parametrize("case", list(map(marked, CASES)))
@pytest.mark.parametrize("lto", ["", "-flto"], ids=["unit", "lto"])
def test_case(tools, case, lto):
    commands, suits_lto = commands_of(case)
    assert commands
    if lto and not suits_lto:
        pytest.skip("GCC has no such build with LTO")
    for file in case.iterdir() if case.is_dir() else [case]:
        shutil.copy(file, tools.directory)
    # Under LTO, -c would stop before Ramet runs.
    compile_only = "-r -flinker-output=nolto-rel" if lto else "-c"
    for name, compiler in {"gcc": CC, "g++": CXX}.items():
        script = f"""#!/bin/bash
            for word; do [[ $word == -c ]] && words+=({compile_only}) || words+=("$word"); done
            exec {shutil.which(compiler)} -fchecking {lto} "${{words[@]}}"
        """
        tools.write(f"bin/{name}", re.sub(r"(?m)^ +", "", script)).chmod(0o755)
    env = {**environment(), "LD_LIBRARY_PATH": str(PREFIX / "lib")}
    env["PATH"] = f"{tools.directory / 'bin'}:{env['PATH']}"
    tools.run("bash", "-c", "".join(f"{{ {line}\n}} || exit 1\n" for line in commands), env=env)
