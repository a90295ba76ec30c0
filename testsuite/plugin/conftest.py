"""Fixtures for the tests that compile and run programs.

RAMET_PREFIX names the installation under test; CC and CXX name the GCC it was built for.
"""

import pytest
from toolchain import Toolchain


@pytest.fixture
def tools(tmp_path):
    return Toolchain(tmp_path)
