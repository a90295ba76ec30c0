"""The benchmark kernels get clones, and print what plain GCC's build prints."""

import pytest
from harness import workloads
from toolchain import STRESS, plugin


def kernels(*suites):
    return pytest.mark.parametrize("kernel", workloads.select(list(suites)), ids=str)


def output_of(tools, kernel, *flags):
    sources = kernel.sources()
    tools.compile("-fchecking", *flags, *sources.files, "-o", "kernel", *sources.libraries)
    return tools.run("./kernel").stdout


@kernels("specialize", "fields")
def test_kernel(tools, kernel):
    expected = output_of(tools, kernel, "-O2")
    assert output_of(tools, kernel, "-O2", *plugin()) == expected
    assert output_of(tools, kernel, "-O3", *plugin(*STRESS)) == expected


@kernels("split")
def test_kernel_is_specialized_across_files(tools, kernel):
    expected = output_of(tools, kernel, "-O2", "-flto")
    # Inlining would hide the clones.
    assert output_of(tools, kernel, "-O2", "-flto", "-fno-inline", *plugin(*STRESS)) == expected
    assert tools.clones("kernel")
