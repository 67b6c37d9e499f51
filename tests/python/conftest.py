import os

import pytest

# Each is read when its library is imported. JAX would take most of the GPU for itself.
os.environ["SCIPY_ARRAY_API"] = "1"
os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
os.environ["JAX_ENABLE_X64"] = "1"

SKIPPED = 77


def pytest_sessionfinish(session: pytest.Session, exitstatus: int) -> None:
    """Tells CTest when every test was skipped."""
    outcomes = session.config.pluginmanager.get_plugin("terminalreporter").stats
    if exitstatus == pytest.ExitCode.OK and "skipped" in outcomes and "passed" not in outcomes:
        session.exitstatus = SKIPPED
