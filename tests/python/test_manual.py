"""The manual's examples run, and it or the reference has every name that the standard lacks."""

import os
import re
from pathlib import Path

import array_api_strict
import cudavec as cv
import pytest

NAMES = "python", "gradients", "compile", "numpy"
PAGES = [Path(__file__).parents[2] / f"docs/{it}.md" for it in NAMES]
MANUAL = "".join(page.read_text(encoding="utf-8") for page in PAGES)
REFERENCE = Path(os.environ["CUDAVEC_BUILD_DIR"], "share/doc/cudavec/reference.md")
EXAMPLES = re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)


@pytest.mark.parametrize("number", range(len(EXAMPLES)))
def test_example(number: int) -> None:
    names: dict[str, object] = {}
    exec(EXAMPLES[number], names)
    assert names.get("cv") is cv or names["np"] is cv.numpy


def test_every_other_name_is_listed() -> None:
    listed = set(re.findall(r"`(?:cv\.linalg\.)?(\w+)", MANUAL))
    calls = r"(?m)^\| `cv_\w+` \|[^|]*\| `cv\.(?:linalg\.|fft\.)?(\w+)\("
    listed |= set(re.findall(calls, REFERENCE.read_text(encoding="utf-8")))
    ours = {name for name in [*dir(cv), *cv.linalg.__all__, *cv.fft.__all__] if name[0] != "_"}
    standard = {*dir(array_api_strict), *dir(array_api_strict.linalg), *dir(array_api_strict.fft)}
    assert ours - standard - listed == set()
