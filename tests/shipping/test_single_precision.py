"""Most GPUs are slow at float64, so float32 work uses none for each element. No GPU is needed."""

import os

import pytest
from shipped import record, sources

START = 'local cv = require "cudavec"; local x = cv.empty({300, 300}, "float32"); '
CALLS = [
    "x:norm()",
    "cv.complex(x, x):norm()",
    "x:mean(), x:var(), x:prod(), x:cumprod(2)",
    "x:gelu(), x:sigmoid(), x:log_softmax(), x:logsumexp(2)",
    "x * 0.1 + 1e-5, x:half() * 80000",
    'cv.linspace(-0.3, 7, 1000, "float32"), cv.linspace(0, 1, 1000, "float16")',
    'cv.arange(-0.3, 7, 0.01, "float32")',
    'cv.randn(1000, "float32")',
]


def kernels(call, folder):
    record([os.environ["CUDAVEC_LUA"], "-e", f"{START}cv.eval({call})"], folder / "record")
    return sources(folder / "record")


@pytest.mark.parametrize("call", CALLS)
def test_no_kernel_has_float64(call, tmp_path):
    found = kernels(call, tmp_path)
    assert found and not [text for text in found if b"f64" in text]


def test_counting_into_equal_bins_has_no_float64(tmp_path):
    found = [text for text in kernels("x:histogram(99, {-1, 3})", tmp_path) if b"tally.cu" in text]
    assert found and not [text for text in found if b"f64" in text]
