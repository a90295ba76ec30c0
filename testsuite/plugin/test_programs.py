"""Real programs get clones under stress, and print what plain GCC's build prints."""

import pytest
from harness import installation, workloads
from harness.builds import MEASURING_SEED, Configuration, build_in, cached_build
from harness.campaigns import suites
from harness.campaigns.case import Workshop
from harness.process import run

# `scripts/torture programs` builds every program in both modes.
MODES = {
    "bsd-sort": "O2+lto",
    "bzip2": "O2",
    "cjson": "O2",
    "lua": "O2+lto",
    "pugixml": "O2+lto",
    "samplerate": "O2",
    "stb-image": "O2+lto",
}


@pytest.mark.parametrize("program", workloads.select(list(MODES)), ids=lambda program: program.name)
def test_program(tmp_path, program):
    mode = MODES[program.name]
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
