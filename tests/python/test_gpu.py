"""What the exchange protocols say and do on a GPU, without another library."""

import ctypes
import gc
import pickle
from typing import Any

import cudavec as cv
import numpy as np
import pytest
from common import CudaInterfaceOnly, address, assert_equal, needs_gpu, sample

pytestmark = needs_gpu
DL_CPU, DL_CUDA = 1, 2


def test_the_cuda_interface_describes_a_view() -> None:
    x = cv.asarray(sample()) + 1
    assert x.__cuda_array_interface__ == {
        "version": 3,
        "shape": (4, 6),
        "typestr": "<f4",
        "data": (address(x), False),
        "strides": None,
        "stream": 1,
    }
    view = x[::-1, 1::2].__cuda_array_interface__
    assert (view["shape"], view["strides"]) == ((4, 3), (-24, 8))
    assert view["data"] == (address(x) + 3 * 24 + 4, False)
    assert cv.broadcast_to(x[0], (2, 6)).__cuda_array_interface__["data"] == (address(x), True)
    assert cv.zeros(0).__cuda_array_interface__["data"][0] == 0
    assert not hasattr(cv.zeros(1, dtype=cv.bfloat16), "__cuda_array_interface__")
    assert not hasattr(cv.zeros(1, device="cpu"), "__cuda_array_interface__")


def test_the_cuda_interface_keeps_its_address_and_its_owner() -> None:
    gc.collect()
    before = cv.memory_in_use()
    x = cv.asarray(sample())
    y = cv.asarray(CudaInterfaceOnly(x[::-1]))
    earlier = x + 1
    x[...] = x * 2
    assert address(y) == address(x[3:])
    del x
    assert_equal(y, 2 * sample()[::-1])
    assert_equal(earlier, sample() + 1)
    del y, earlier
    assert cv.memory_in_use() == before


def test_a_read_only_cuda_interface_cannot_be_written() -> None:
    x = cv.asarray(sample())
    y = cv.asarray(CudaInterfaceOnly(x, data=(address(x), True)))
    with pytest.raises(ValueError, match="read-only"):
        y[0] = 1
    assert_equal(y, sample())


@pytest.mark.parametrize(
    ("changes", "error", "words"),
    [
        ({"typestr": ">f4"}, TypeError, ">f4"),
        ({"mask": True}, TypeError, "masked"),
        ({"strides": (24, 3)}, ValueError, "multiples of 4"),
        ({"strides": (4,)}, ValueError, "strides"),
        ({"data": (0, False)}, ValueError, "NULL"),
    ],
)
def test_a_bad_cuda_interface(changes: dict[str, Any], error: type, words: str) -> None:
    with pytest.raises(error, match=words):
        cv.asarray(CudaInterfaceOnly(cv.asarray(sample()), **changes))


def test_host_memory_is_not_taken_for_a_gpus() -> None:
    host = (ctypes.c_float * 24)()
    x = cv.asarray(sample())
    with pytest.raises(ValueError, match="not memory that"):
        cv.asarray(CudaInterfaceOnly(x, data=(ctypes.addressof(host), False)))
    assert_equal(x + 1, sample() + 1)


def test_numpy_gets_a_copy_and_only_when_it_allows_one() -> None:
    x = cv.asarray(sample())
    assert x.__dlpack_device__() == (DL_CUDA, 0)
    np.asarray(x)[...] = 0
    assert_equal(np.from_dlpack(x, device="cpu"), sample())
    with pytest.raises(ValueError, match="another device"):
        np.asarray(x, copy=False)
    with pytest.raises(BufferError, match="cannot be lent"):
        x.__dlpack__(dl_device=(DL_CPU, 0), copy=False)


def test_arrays_move_between_devices() -> None:
    x, on_cpu = cv.asarray(sample()), cv.asarray(sample(), device="cpu")
    assert x.to_device("cuda") is x
    assert str(x.to_device("cpu").device) == "cpu"
    assert_equal(on_cpu.T.to_device("cuda", stream=2), sample().T)
    assert_equal(cv.pin_memory(x).to_device("cuda"), sample())
    assert cv.from_dlpack(sample(), device="cuda").device == x.device
    assert [pickle.loads(pickle.dumps(it)).device for it in (x, on_cpu)] == [
        x.device,
        on_cpu.device,
    ]
    with pytest.raises(RuntimeError, match="different devices"):
        x + on_cpu
    with pytest.raises(ValueError, match="another device"):
        cv.from_dlpack(x, device="cpu", copy=False)


def test_an_expression_kernel() -> None:
    blend = cv.elementwise_kernel(["a", "b", "t"], "a + t * twice(b)", preamble=TWICE)
    x = cv.asarray(sample())
    assert_equal(blend(x, x[0], 0.5), sample() + sample()[0])
    assert cv.elementwise_kernel(["a"], "a > 50", dtype=cv.bool)(x).dtype is cv.bool
    with pytest.raises(RuntimeError, match="missing_name"):
        cv.eval(cv.elementwise_kernel(["a"], "a + missing_name")(x))


def test_a_raw_kernel() -> None:
    x, y = cv.asarray(sample()), cv.zeros((4, 6), dtype=cv.float32)
    cv.raw_kernel(SCALE, "scale")(y, x, 3, x.size, grid=2, block=(16,))
    assert_equal(y, 3 * sample())


TWICE = "__device__ float twice(float x) { return 2 * x; }"
SCALE = """extern "C" __global__ void scale(float *y, const float *x, float by, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = by * x[i];
}"""


def test_many_small_eigenproblems_take_little_scratch() -> None:
    halves = np.random.default_rng(0).standard_normal((1027, 4, 4)).astype("float32")
    matrices = halves + halves.transpose(0, 2, 1)
    x = cv.asarray(matrices)
    gc.collect()
    before = cv.memory_in_use()
    cv.reset_memory_peak()
    values, vectors = (np.asarray(part.to_device("cpu")) for part in cv.linalg.eigh(x))
    assert cv.memory_peak() - before < 40 << 20
    np.testing.assert_allclose(values, np.linalg.eigvalsh(matrices), atol=1e-4)
    np.testing.assert_allclose(matrices @ vectors, vectors * values[:, None, :], atol=1e-4)
