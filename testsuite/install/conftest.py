import pytest
from toolchain import Toolchain


@pytest.fixture
def tools(tmp_path):
    return Toolchain(tmp_path)
