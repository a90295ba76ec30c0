"""The same inputs give the same bytes, whatever the addresses and the number of LTO jobs."""

import pytest
from harness import workloads
from harness.generator import generate
from toolchain import CC, plugin

# Each changes where GCC's and Ramet's objects are, and what fresh memory holds.
LAYOUTS = [
    {},
    {"MALLOC_PERTURB_": "165", "MALLOC_MMAP_THRESHOLD_": "256"},
    {"GLIBC_TUNABLES": "glibc.malloc.tcache_count=0:glibc.malloc.mxfast=0", "PADDING": "x" * 9999},
]


@pytest.mark.parametrize("arguments", [(), ("stress",)], ids=["default", "stress"])
@pytest.mark.parametrize("seed", [1, 2, 3])
def test_address_layouts(tools, seed, arguments):
    program = generate(seed)
    source = tools.write(f"random{program.suffix}", program.text)
    command = [CC, "-O2", "-w", "-g", *plugin(*arguments), "-S", source, "-o", "-"]
    assert len({tools.run(*command, env=layout).stdout for layout in LAYOUTS}) == 1


def test_lto_job_counts(tools):
    sources = workloads.select(["bsd-sort"])[0].sources()
    flags = ["-O2", "-w", "--param=lto-min-partition=100", *plugin("stress")]
    tools.compile(*flags, "-flto", *sources.flags, "-c", *sources.files)
    objects = [f"{file.stem}.o" for file in sources.files]
    binaries = set()
    for jobs, layout in zip((1, 2, 4), LAYOUTS, strict=True):
        tools.run(CC, *flags, f"-flto={jobs}", *objects, "-o", "program", env=layout)
        binaries.add((tools.directory / "program").read_bytes())
    assert len(binaries) == 1
    assert tools.clones("program")
