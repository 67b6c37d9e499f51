"""Nothing that was released is gone or changed, and the check would see it."""

import os
import runpy

import pytest
from installed import BUILD, SOURCE

tool = runpy.run_path(SOURCE / "packaging/interface.py")


def test_the_released_interface_holds():
    assert {line.split()[0] for line in tool["RECORD"].read_text().splitlines()} == {
        "c",
        "lua",
        "python",
        "symbol",
    }
    tool["main"]("check", BUILD, os.environ["CUDAVEC_LUA"])


RELEASED = "typedef enum e { A, B = 5, C } e; struct s { int x; int y; }; int f(e kind, int n);"


@pytest.mark.parametrize(
    ("old", "new", "breaks"),
    [
        ("C }", "C, D }", False),
        ("int f(", "int g(void); int f(", False),
        ("B = 5", "B = 6", True),
        ("5, C", "5, D, C", True),
        ("A, ", "", True),
        ("int x; int y;", "int y; int x;", True),
        ("int n", "long n", True),
        ("int f(", "int g(", True),
    ],
)
def test_what_counts_as_a_change(old, new, breaks):
    before, after = (set(tool["declarations"](t)) for t in (RELEASED, RELEASED.replace(old, new)))
    assert bool(before - after) == breaks
