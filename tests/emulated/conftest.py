import pytest
from arrays.harness import server


@pytest.fixture(autouse=True)
def lua_process():
    """Each test has its own, whose messages it can capture and whose pool is empty."""
    yield
    assert server.stop() == 0, "Lua did not end cleanly"
