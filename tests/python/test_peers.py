"""Arrays pass to and from other libraries at the same address, and in order with their streams."""

import contextlib
import gc
from collections.abc import Iterator
from typing import Any

import cudavec as cv
import numpy as np
import pytest
from common import (
    DTYPES,
    CudaInterfaceOnly,
    address,
    assert_equal,
    eventually,
    needs_gpu,
    run_python,
    sample,
)
from peers import PEERS, Numpy

# A GPU takes tens of milliseconds over these steps, and the host far less to queue them. The first
# round of a test compiles its kernels, which would hide a race.
STEPS, ROUNDS = 200, 3


@pytest.fixture(scope="module", params=PEERS)
def peer(request: pytest.FixtureRequest) -> Numpy:
    return PEERS[request.param]()


@pytest.fixture(params=["default_stream", "other_stream"])
def stream(request: pytest.FixtureRequest, peer: Numpy) -> Iterator[None]:
    with peer.other_stream() if request.param == "other_stream" else contextlib.nullcontext():
        yield


def only(*names: str) -> pytest.MarkDecorator:
    return pytest.mark.parametrize("peer", names, indirect=True)


def long_shape(peer: Numpy) -> tuple[int]:
    return (2**10 if peer.device == "cpu" else 2**26,)


def stepped(t: Any) -> Any:
    for _ in range(STEPS):
        t += 1
    return t


def ours(peer: Numpy, values: Any) -> cv.Array:
    return cv.asarray(values, device=peer.device, copy=True)


@pytest.mark.parametrize("dtype", DTYPES)
def test_every_type_goes_out(peer: Numpy, dtype: str) -> None:
    x = ours(peer, sample(dtype))
    t = peer.take(x)
    assert peer.address(t) == address(x)
    assert_equal(peer.download(t), sample(dtype))


@pytest.mark.parametrize("dtype", DTYPES)
def test_every_type_comes_in(peer: Numpy, dtype: str) -> None:
    t = peer.upload(sample(dtype))
    x = cv.from_dlpack(t)
    assert (address(x), x.device) == (peer.address(t), cv.Device(peer.device))
    assert_equal(x, sample(dtype))


@only("torch", "jax")
def test_bfloat16(peer: Numpy) -> None:
    x = cv.astype(ours(peer, sample()), cv.bfloat16)
    t = peer.take(x)
    assert t.dtype == peer.xp.bfloat16 and peer.address(t) == address(x)
    back = cv.from_dlpack(t + t)
    assert back.dtype is cv.bfloat16
    assert_equal(back, 2 * sample())


def test_asarray_shares_too(peer: Numpy) -> None:
    t = peer.upload(sample())
    assert address(cv.asarray(t, device=peer.device)) == peer.address(t)
    copy = cv.asarray(t, device=peer.device, copy=True)
    assert address(copy) != peer.address(t)
    assert_equal(copy, sample())


@pytest.mark.parametrize("shape", [(), (0, 3)])
def test_no_axes_and_no_elements(peer: Numpy, shape: tuple[int, ...]) -> None:
    values = sample(shape=shape)
    assert_equal(peer.download(peer.take(ours(peer, values))), values)
    assert_equal(cv.from_dlpack(peer.upload(values)), values)


def test_a_pending_result_and_its_transpose_go_out(peer: Numpy) -> None:
    y = ours(peer, sample()) * 2 + 1
    t = peer.take(y.T)
    assert peer.address(t) == address(y)
    assert_equal(peer.download(t), (sample() * 2 + 1).T)


@only("numpy", "torch", "cupy")
def test_views_share_writes_both_ways(peer: Numpy, stream: None) -> None:
    want = sample()
    x, t = ours(peer, want), peer.upload(want)
    earlier = x + 1
    peer.take(x[1:, 1::2])[...] = -1
    view = cv.from_dlpack(t[1:, 1::2])
    view[...] = -1
    # An exchange orders the work that came before it, and no later work.
    cv.sync(peer.device)
    want[1:, 1::2] = -1
    assert_equal(x, want)
    assert_equal(peer.download(t), want)
    assert_equal(earlier, sample() + 1)


def test_the_peer_waits_for_our_work(peer: Numpy, stream: None) -> None:
    for turn in range(ROUNDS):
        x = cv.full(long_shape(peer), turn, dtype=cv.float32, device=peer.device)
        t = peer.take(stepped(x))
        assert float(t.min()) == turn + STEPS
        assert peer.address(t) == address(x)


def test_we_wait_for_the_work_of_the_peer(peer: Numpy, stream: None) -> None:
    t = peer.upload(np.zeros(long_shape(peer), "float32"))
    for turn in range(ROUNDS):
        t = stepped(t)
        x = cv.from_dlpack(t)
        assert float(cv.min(x)) == (turn + 1) * STEPS
        assert address(x) == peer.address(t)
        del x


def test_our_memory_lasts_until_the_peer_lets_go(peer: Numpy, stream: None) -> None:
    size = 2**20
    gc.collect()
    before = cv.memory_in_use(peer.device)
    t = peer.take(cv.full(size, 7, dtype=cv.int32, device=peer.device))
    assert cv.memory_in_use(peer.device) >= 4 * size
    cv.eval(cv.full(size, -1, dtype=cv.int32, device=peer.device))
    cv.sync(peer.device)
    assert_equal(peer.download(t), np.full(size, 7, "int32"))
    del t
    assert eventually(lambda: cv.memory_in_use(peer.device) <= before)


def test_the_memory_of_the_peer_lasts_until_we_let_go(peer: Numpy, stream: None) -> None:
    view = cv.from_dlpack(peer.upload(sample()))[1:]
    gc.collect()
    others = [peer.upload(-sample()) for _ in range(4)]
    assert address(view) - view.strides[0] not in map(peer.address, others)
    assert_equal(view, sample()[1:])


def test_exit_while_each_holds_memory_of_the_other(peer: Numpy) -> None:
    script = f"""
import sys
sys.path.insert(0, {__file__.rpartition("test_peers")[0]!r})
import cudavec as cv, numpy, peers
peer = peers.{type(peer).__name__}()
theirs = peer.take(cv.ones(1024, device=peer.device))
ours = cv.from_dlpack(peer.upload(numpy.ones(1024)))
cycle = [theirs, ours, peer.take(ours), cv.from_dlpack(theirs)]
cycle.append(cycle)
print(ours.tolist()[0] + peer.download(theirs)[0])
"""
    assert run_python(script).split() == ["2.0"]


@needs_gpu
@only("torch", "cupy")
def test_the_cuda_interface_goes_out(peer: Numpy) -> None:
    x = ours(peer, sample()) + 1
    view = CudaInterfaceOnly(x[1:, ::2])
    on_gpu = {"device": "cuda"} if hasattr(peer.xp, "as_tensor") else {}
    t = getattr(peer.xp, "as_tensor", peer.xp.asarray)(view, **on_gpu)
    assert peer.address(t) == address(x[1:])
    assert_equal(peer.download(t), (sample() + 1)[1:, ::2])


@needs_gpu
@only("torch", "cupy", "jax")
def test_the_cuda_interface_comes_in(peer: Numpy) -> None:
    t = peer.upload(sample())
    assert_equal(peer.download(t), sample())  # waits, since only CuPy names its stream
    x = cv.asarray(CudaInterfaceOnly(t))
    assert address(x) == peer.address(t)
    assert cv.Device("cuda") == x.device
    del t
    assert_equal(x + 1, sample() + 1)


@needs_gpu
@only("cupy")
def test_the_cuda_interface_names_a_stream_to_wait_for(peer: Numpy, stream: None) -> None:
    t = peer.xp.zeros(long_shape(peer), "float32")
    for turn in range(ROUNDS):
        x = cv.asarray(CudaInterfaceOnly(stepped(t)[::-1]))
        assert x.strides == (-4,)
        assert float(cv.min(x)) == (turn + 1) * STEPS
        del x
