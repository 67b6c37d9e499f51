"""Other array libraries behind one interface, each on cudavec's default device if it can be."""

import contextlib
from collections.abc import Iterator
from typing import Any

import numpy as np
import pytest
from common import ON_GPU


class Numpy:
    """The others differ from it as they say."""

    device = "cpu"

    def __init__(self) -> None:
        self.xp = np

    def take(self, x: Any) -> Any:
        return self.xp.from_dlpack(x)

    def upload(self, values: Any) -> Any:
        return self.xp.array(values)

    def download(self, t: Any) -> Any:
        return np.array(t)

    def address(self, t: Any) -> int:
        return t.ctypes.data

    def other_stream(self) -> contextlib.AbstractContextManager[Any]:
        """Within it, work goes to a stream that the default stream does not wait for."""
        pytest.skip("it has no choice of streams on this device")


class Torch(Numpy):
    device = "cuda" if ON_GPU else "cpu"

    def __init__(self) -> None:
        self.xp = pytest.importorskip("torch")
        if ON_GPU and not self.xp.cuda.is_available():
            pytest.skip("this PyTorch was built without CUDA")

    def upload(self, values: Any) -> Any:
        return self.xp.from_numpy(values.copy()).to(self.device)

    def download(self, t: Any) -> Any:
        return t.cpu().numpy().copy()

    def address(self, t: Any) -> int:
        return t.data_ptr()

    def other_stream(self) -> contextlib.AbstractContextManager[Any]:
        return self.xp.cuda.stream(self.xp.cuda.Stream()) if ON_GPU else super().other_stream()


class Cupy(Numpy):
    device = "cuda"

    def __init__(self) -> None:
        if not ON_GPU:
            pytest.skip("the default device is not a GPU")
        self.xp = pytest.importorskip("cupy")

    def download(self, t: Any) -> Any:
        return t.get()

    def address(self, t: Any) -> int:
        return t.data.ptr

    @contextlib.contextmanager
    def other_stream(self) -> Iterator[None]:
        with self.xp.cuda.Stream(non_blocking=True) as stream:
            yield
            stream.synchronize()


class Jax(Numpy):
    """It always works on streams of its own."""

    device = "cuda" if ON_GPU else "cpu"

    def __init__(self) -> None:
        jax = pytest.importorskip("jax")
        if ON_GPU and jax.default_backend() == "cpu":
            pytest.skip("this JAX was built without CUDA")
        if not ON_GPU:
            jax.config.update("jax_platforms", "cpu")
        self.xp = jax.numpy

    def address(self, t: Any) -> int:
        return t.unsafe_buffer_pointer()


PEERS = {"numpy": Numpy, "torch": Torch, "cupy": Cupy, "jax": Jax}
