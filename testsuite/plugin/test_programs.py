"""Real programs get clones under stress, and print what plain GCC's build prints."""

import pytest
from harness import installation, workloads
from harness.builds import MEASURING_SEED, Configuration, build_in, cached_build
from harness.campaigns import suites
from harness.campaigns.case import Workshop
from harness.process import run

# `scripts/torture programs` does the same with the larger ones.
SMALL = ["bsd-sort", "bzip2", "cjson", "lua", "pugixml", "samplerate", "stb-image"]


@pytest.mark.parametrize("program", workloads.select(SMALL), ids=lambda program: program.name)
@pytest.mark.parametrize("mode", ["O2", "O2+lto"])
def test_program(tmp_path, program, mode):
    plain = cached_build(program, Configuration.parse("gcc-O1"))
    configuration = Configuration.parse(
        f"ramet-{mode}+stress+check+-fchecking+-fopt-info-ipa-optimized"
    )
    stressed = build_in(tmp_path, program.sources(), configuration)
    # Remarks also name the clones that GCC went on to inline.
    assert ".ramet." in (tmp_path / "build.log").read_text()
    assert run(stressed.command(MEASURING_SEED)).output == run(plain.command(MEASURING_SEED)).output


def test_wrong_guesses_change_no_output(tmp_path):
    shop = Workshop(tmp_path, installation.gcc(), installation.ramet(), misleads=True)
    suites.check_program(*workloads.select(["nanopb"]), ["-O2", "-flto"], True, shop)
    assert shop.guesses
