"""What Ramet decides for each benchmark at default settings, so that a lost speedup shows untimed.

After a change that is meant to decide otherwise, time it with scripts/bench, and write the files in
testsuite/decisions again by running these tests with RAMET_PIN=1.
"""

import os
import re

import pytest
from harness import workloads
from harness.builds import Configuration, build_in
from toolchain import CC, TESTSUITE, plugin

QUICK = ["bsd-sort", "cjson", "kissfft", "samplerate", "stb-image", "lapack", "libfec"]
PINNED = workloads.select(["specialize", "fields", "patterns", *QUICK])


def require_gcc_12(tools):
    if tools.run(CC, "-dumpversion").stdout.split(".")[0].strip() != "12":
        pytest.skip("other versions of GCC hand Ramet other code")


@pytest.mark.parametrize("workload", PINNED, ids=str)
def test_decisions(tools, workload):
    require_gcc_12(tools)
    sources = workload.sources()
    lto = ["-flto"] if len(sources.files) > 1 else []
    flags = ["-w", "-O2", *lto, "-fopt-info-ipa-optimized", *plugin(), *sources.flags]
    remarks = tools.compile(*flags, *sources.files, *sources.libraries).stderr
    # The numbers of clones say nothing.
    found = re.sub(r"\.ramet\.\d+", "", remarks)
    decided = "".join(sorted(re.findall(r"optimized: ramet: (.*\n)", found))) or "nothing\n"
    pinned = TESTSUITE / "decisions" / f"{workload.name}.txt"
    if os.environ.get("RAMET_PIN"):
        pinned.write_text(decided)
    assert decided == pinned.read_text()


@pytest.mark.parametrize(
    ("name", "remark"),
    [("muparser", "unfolded this interpreter"), ("libmatheval", "node_evaluate for trees")],
)
def test_trained_interpreter_is_unfolded(tools, tmp_path, name, remark):
    """These call libm through callbacks, so a coarser guard for its operands would stop them."""
    require_gcc_12(tools)
    trained = Configuration.parse("ramet-O2+lto+profile+-fopt-info-ipa-optimized")
    build_in(tmp_path, workloads.select([name])[0].sources(), trained)
    assert re.search(f"optimized: ramet: .*{remark}", (tmp_path / "build.log").read_text())
