"""Arrays as Python objects: text, pickles, copies, files, NumPy and threads."""

import copy
import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cudavec as cv
import ml_dtypes
import numpy as np
import pytest
from common import DTYPES, assert_equal, run_python, sample

DEVICE = cv.default_device()


def test_text() -> None:
    x = cv.asarray([[1, 2.5], [-3, cv.nan]], dtype=cv.float32)
    assert repr(x) == str(x) == f"{x}"
    assert "".join(repr(x).split()).startswith("[[1,2.5],[-3,nan]]")
    assert all(word in repr(x) for word in ("(2, 2)", "float32", str(DEVICE)))
    assert f"{x[0, 1]:.2f}" == "2.50"
    assert repr([cv.float32, cv.Device("cpu")]) == "[cudavec.float32, cudavec.Device('cpu')]"


def test_long_text_is_abridged() -> None:
    text = repr(cv.arange(10**6))
    assert len(text) < 200 and "..." in text and "999999" in text


@pytest.mark.parametrize("dtype", DTYPES)
def test_lists_pickles_and_files_keep_every_type(dtype: str, tmp_path: Path) -> None:
    want = sample(dtype)
    x = cv.asarray(want.tolist(), dtype=getattr(cv, dtype))
    assert x.tolist() == want.tolist()
    assert type(x[0, 0].item()) is type(want[0, 0].item())
    assert_equal(pickle.loads(pickle.dumps(x)), want)
    cv.save(tmp_path / "é.npy", x)
    assert_equal(np.load(tmp_path / "é.npy"), want)
    assert_equal(cv.load(tmp_path / "é.npy"), want)


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_a_pickle_holds_the_values_of_a_view(protocol: int) -> None:
    x = cv.rename(cv.asarray(sample()), ("row", None))
    for view, want in [(x.T[::-2] + 1, sample().T[::-2] + 1), (x[:0], sample()[:0])]:
        restored = pickle.loads(pickle.dumps(view, protocol))
        assert (restored.names, restored.device) == (view.names, DEVICE)
        assert_equal(restored, want)
    things = [cv.bfloat16, cv.bool, DEVICE, cv.exp, cv.add, cv.fma, cv.erf, cv.sum, cv.fft.fft]
    assert pickle.loads(pickle.dumps(things, protocol)) == things


def test_a_pickle_arrives_in_a_process_that_has_not_imported_the_package() -> None:
    data = pickle.dumps(cv.asarray([1.5, -2], dtype=cv.bfloat16))
    script = f"import pickle; x = pickle.loads({data!r}); print(x.dtype, x.tolist())"
    assert run_python(script) == "cudavec.bfloat16 [1.5, -2.0]\n"


def test_copies_are_independent() -> None:
    x = cv.asarray(sample())
    copies = [copy.copy(x), copy.deepcopy([x])[0], cv.asarray(x, copy=True), np.array(x)]
    x[...] = 0
    for each in copies:
        assert_equal(each, sample())


def test_buffers() -> None:
    data = bytearray(b"\1\2\3")
    cv.asarray(data, copy=False)[1] = 9
    assert data == b"\1\x09\3"
    unaligned = np.frombuffer(b"\0" + sample().tobytes(), "float32", offset=1)
    assert_equal(cv.asarray(unaligned), sample().ravel())
    assert_equal(cv.asarray(sample()[::-1, ::2]), sample()[::-1, ::2])
    for dtype in ("int16", "float32", "complex128"):
        swapped = sample(dtype).astype(np.dtype(dtype).newbyteorder())
        assert_equal(cv.asarray(swapped.T), sample(dtype).T)
    assert_equal(cv.asarray([cv.asarray(sample()), sample()]), np.stack([sample()] * 2))


def test_bfloat16_from_and_to_numpy() -> None:
    x = cv.asarray(sample().astype(ml_dtypes.bfloat16))
    assert x.dtype is cv.bfloat16
    assert_equal(x, sample())


def test_pythons_types_serve_as_numpy_takes_them() -> None:
    for kind in (bool, int, float, complex):
        for x in (
            cv.ones(2, dtype=kind),
            cv.asarray([1, 1], dtype=kind),
            cv.astype(cv.ones(2), kind),
        ):
            assert_equal(x, np.ones(2, kind))


def test_numpy_scalars_are_weak() -> None:
    x = cv.asarray(sample())
    for result in (np.float64(2) * x, x * np.int64(2), cv.multiply(np.uint8(2), x)):
        assert type(result) is cv.Array
        assert_equal(result, 2 * sample())


def test_equal_scalars_are_told_apart() -> None:
    n = cv.ones(1, dtype=cv.int8)
    assert [(n * it).dtype for it in (1, 1.0, True, 1 + 0j)] == [
        cv.int8,
        cv.float64,
        cv.int8,
        cv.complex128,
    ]
    assert [bool(cv.signbit(n * zero)) for zero in (0.0, -0.0, 0.0)] == [False, True, False]
    assert [int(cv.ones(()) * value) for value in range(600)] == list(range(600))


def test_an_expression_is_one_kernel_and_in_place_allocates_nothing() -> None:
    x = cv.asarray(sample() / 100, copy=True)
    cv.eval(x)
    launches = cv.read_counter("launches")
    y = 0.5 * x * (1 + cv.tanh(0.7978845608 * (x + 0.044715 * x * x * x)))
    assert cv.is_pending(y)
    cv.eval(y)
    cv.sync()
    assert cv.read_counter("launches") == launches + 1
    allocations = cv.read_counter("allocations")
    x *= y
    assert cv.read_counter("allocations") == allocations
    v = sample("float64") / 100
    np.testing.assert_allclose(
        x, v * v / 2 * (1 + np.tanh(0.7978845608 * (v + 0.044715 * v**3))), 1e-5
    )


def test_threads_share_arrays_and_scalars() -> None:
    x = cv.asarray(sample("int64"))

    def work(start: int) -> int:
        return sum(int(cv.sum(x + value)) for value in range(start, start + 100))

    with ThreadPoolExecutor(4) as pool:
        total = sum(pool.map(work, range(0, 800, 100)))
    assert total == 800 * sample("int64").sum() + 24 * sum(range(800))


def test_importing_needs_no_numpy_and_starts_no_device() -> None:
    script = """
import sys
sys.modules["numpy"] = None
import cudavec as cv
print("libcuda" in open("/proc/self/maps").read().replace("libcudavec", ""))
print(cv.sum(cv.asarray([[1, 2], [3, 4]])[:, 1]).item())
"""
    assert run_python(script).split() == ["False", "6"]


def test_a_scan_keeps_a_column_major_layout() -> None:
    x = cv.reshape(cv.arange(6.0), (2, 3)).T
    assert cv.cumulative_sum(x, axis=0).strides == cv.cummax(x, axis=1)[1].strides == (8, 24)
    assert cv.cumulative_sum(x[::2], axis=0).strides == (16, 8)
