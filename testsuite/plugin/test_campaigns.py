"""A quick, seeded slice of the campaigns in scripts/torture."""

import pytest
from harness import installation
from harness.campaigns import random_programs, shapes, suites
from harness.campaigns.case import Workshop
from toolchain import STRESS


@pytest.fixture
def shop(tmp_path):
    return Workshop(tmp_path, installation.gcc(), installation.ramet())


def each(cases):
    return pytest.mark.parametrize("case", cases, ids=lambda case: case.name)


# In 4202, a chain of clones hands on a global's address, which GCC 12.2's ipa-cp miscounts.
@each(random_programs.generated([*range(24), 4202], trained=False))
def test_random_program(shop, case):
    case.check(shop)


# In 20057, GCC's own profile makes virtual calls direct in a function that is not instrumented.
@each(random_programs.generated([*range(42, 47), 20057], trained=True))
def test_random_program_with_a_profile(shop, case):
    case.check(shop)


@each(
    [
        *random_programs.interpreters(range(10), trained=False),
        *random_programs.interpreters(range(100, 104), trained=True),
    ]
)
def test_random_interpreter(shop, case):
    case.check(shop)
    assert shop.changed


@each(random_programs.loops(range(6), trained=False))
def test_random_overlaps(shop, case):
    case.check(shop)
    assert shop.changed


@each(random_programs.counted_loops(range(4), trained=False))
def test_random_counters(shop, case):
    case.check(shop)
    assert shop.changed


@each(suites.trained_traps()[: len(suites.traps())])
def test_trap_with_a_profile(shop, case):
    case.check(shop)


@each(shapes.cases(divisors=(100,), plugin=STRESS))
def test_shape(shop, case):
    case.check(shop)
    assert shop.changed
