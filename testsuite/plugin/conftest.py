"""Fixtures for the tests that compile and run programs.

RAMET_PREFIX names the installation under test; CC and CXX name the GCC it was built for.
"""

import pytest
from hints import RECORDER
from toolchain import CXX, Toolchain


def pytest_collection_modifyitems(items):
    """The slowest tests start first, so that no worker is left alone with them at the end."""
    items.sort(key=lambda item: item.path.name != "test_programs.py")


@pytest.fixture
def tools(tmp_path):
    return Toolchain(tmp_path)


@pytest.fixture(scope="session")
def recorder(tmp_path_factory):
    """An object file with hinted allocators that print what they receive."""
    tools = Toolchain(tmp_path_factory.mktemp("recorder"))
    tools.run(CXX, "-c", "-fno-exceptions", tools.write("recorder.cc", RECORDER))
    return tools.directory / "recorder.o"
