import numpy as np
import pytest
from harness import listed_names, server


@pytest.fixture(autouse=True, scope="module")
def lua_process(request):
    """After a whole file has passed, it must have called the names that names.txt gives it."""
    failed = request.session.testsfailed
    server.called.clear()
    with np.errstate(all="ignore"):
        yield
    assert server.stop() == 0, "Lua did not end cleanly"
    selected = request.config.option.keyword or any("::" in word for word in request.config.args)
    if not selected and request.session.testsfailed == failed:
        untested = set(listed_names().get(request.path.name, [])) - server.called
        assert not untested, f"no test calls {sorted(untested)}"
