"""A link line that lacks something says what."""

import pytest
from heap import INCLUDE
from projects import OBJECTS, SOURCES, copy_example
from toolchain import CC, pkg_config, plugin


@pytest.fixture(autouse=True)
def example(tools):
    copy_example(tools, "make")


@pytest.mark.parametrize("partition", ["balanced", "none"])
def test_lto_link_without_the_plugin(tools, partition):
    tools.compile("-O2", "-flto", "-c", *plugin(), *SOURCES)
    link = [f"-flto-partition={partition}", *OBJECTS]
    assert tools.compile(*link).stderr.count("the link needs -fplugin=") == 1
    assert not tools.compile(*plugin(), *link).stderr


@pytest.mark.parametrize("argument", ["profile-generate", "profile-use=prof", "record"])
def test_lto_link_without_an_argument(tools, argument):
    tools.compile("-O2", "-flto", "-c", *plugin(argument), *SOURCES)
    errors = tools.compile(*plugin(), *OBJECTS, *pkg_config("--libs", "ramet")).stderr
    assert f"the link needs -fplugin-arg-ramet-{argument.split('=')[0]} too" in errors
    assert errors.count("ramet:") == 1


def test_fat_objects_are_quiet_without_lto(tools):
    assert not tools.compile("-O2", "-flto", "-ffat-lto-objects", "-c", *plugin(), *SOURCES).stderr
    assert not tools.compile("-fno-lto", *OBJECTS).stderr
    assert tools.clones("a.out")
    assert "the link needs" in tools.compile("-flto", *OBJECTS).stderr


def test_no_optimization(tools):
    assert not tools.compile("-O0", "-flto", *plugin(), *SOURCES).stderr
    errors = tools.compile("-O0", "-Werror", "-c", *plugin("profile-generate"), SOURCES[0]).stderr
    assert "nothing was instrumented, because optimization is off" in errors
    assert errors.count("ramet:") == 1


@pytest.mark.parametrize(
    "flags",
    [[], ["-flto"], ["-fuse-ld=gold"], ["-ffunction-sections", "-Wl,--gc-sections"]],
    ids=str,
)
def test_forgotten_libraries(tools, flags):
    if (
        "-fuse-ld=gold" in flags
        and tools.compile(*flags, "-shared", "-xc", "/dev/null", check=False).returncode
    ):
        pytest.skip("this GCC cannot link with gold")
    # More calls than the linker would list.
    calls = "".join(f"kept = malloc({size});" for size in range(1, 12))
    tools.write(
        "many.c", f"#include <stdlib.h>\nvoid *volatile kept;\nint main(void) {{ {calls} }}"
    )
    command = [CC, "-O2", INCLUDE, *flags, "many.c"]
    training = [*command, *plugin("profile-generate=prof")]
    tools.run(*training)
    assert "linked without -lramet-profile" in tools.run("./a.out").stderr
    tools.run(*training, *pkg_config("--libs", "ramet-profile"))
    tools.run("./a.out", env={"RAMET_SAMPLE_BYTES": "1"})
    [profile] = (tools.directory / "prof").iterdir()
    profile.write_text(profile.read_text().replace(" allocations=", " cold allocations="))

    optimized = [*command, *plugin("profile-use=prof")]
    assert "link with -lramet -lmimalloc" in tools.run(*optimized, check=False).stderr
    assert not tools.run(*optimized, *pkg_config("--libs", "ramet")).stderr
    tools.run("./a.out")
