"""The peers, behind the few calls in which they differ. Each is imported only when it is used."""

import functools
import math
import os
from collections.abc import Callable
from typing import Any

from workloads import F64, WEIGHTS_INPUT, Array, Shape, input_hash


class NumPy:
    # Inputs and checksums go by pieces, or their int64 steps would fill a GPU that peers share.
    piece = 2**24
    xp: Any
    special: Any

    def __init__(self, on_gpu: bool) -> None:
        import numpy
        import scipy.signal
        import scipy.special

        self.xp, self.special, self.signal = numpy, scipy.special, scipy.signal

    def version(self) -> str:
        return str(self.xp.__version__)

    def prepare(self, work: Callable[..., Array]) -> Callable[..., Array]:
        return functools.partial(work, self)

    def wait(self, result: Array) -> None:
        """Returns when the result, and all that was queued before it, is computed."""

    def release_memory(self) -> None:
        """Gives spare device memory back, for the other peers."""

    def cast(self, a: Array, dtype: str) -> Array:
        return a.astype(dtype)

    def input_piece(self, number: Any, first: int, count: int) -> Array:
        position = self.xp.arange(first, min(first + self.piece, count), dtype=self.xp.int64)
        return 0.5 + self.cast(input_hash(number, position), F64) / 2**22

    def make_input(self, number: Any, shape: Shape, dtype: str) -> Array:
        count = math.prod(shape)
        starts = range(0, count, self.piece)
        pieces = [self.cast(self.input_piece(number, first, count), dtype) for first in starts]
        return self.xp.concatenate(pieces).reshape(shape)

    def checksum(self, result: Array) -> Array:
        values = result.reshape(-1)
        total: Array = 0
        for first in range(0, len(values), self.piece):
            sizes = abs(self.cast(values[first : first + self.piece], F64))
            total = total + (sizes * self.input_piece(WEIGHTS_INPUT, first, len(values))).sum()
        return total

    def copy(self, a: Array) -> Array:
        return a.copy(order="C")

    def cummax(self, a: Array) -> Array:
        values = self.xp.maximum.accumulate(a)
        self.xp.maximum.accumulate(self.xp.where(a == values, self.xp.arange(len(a)), 0))
        return values

    def log_softmax(self, a: Array) -> Array:
        return self.special.log_softmax(a, axis=1)

    def row_medians(self, a: Array) -> Array:
        return self.xp.median(a, axis=1)

    def sort(self, a: Array) -> Array:
        return self.xp.sort(a)

    def correlate(self, data: Array, mask: Array) -> Array:
        return self.signal.correlate2d(data, mask, mode="valid")


class CuPy(NumPy):
    def __init__(self, on_gpu: bool) -> None:
        import cupy
        import cupyx.scipy.signal
        import cupyx.scipy.special

        self.xp, self.special, self.signal = cupy, cupyx.scipy.special, cupyx.scipy.signal

    def wait(self, result: Array) -> None:
        self.xp.cuda.runtime.deviceSynchronize()

    def release_memory(self) -> None:
        self.xp.get_default_memory_pool().free_all_blocks()


class Torch(NumPy):
    def __init__(self, on_gpu: bool) -> None:
        import torch

        self.xp, self.special, self.on_gpu = torch, torch.special, on_gpu
        torch.set_grad_enabled(False)

    def wait(self, result: Array) -> None:
        if self.on_gpu:
            self.xp.cuda.synchronize()

    def release_memory(self) -> None:
        if self.on_gpu:
            self.xp.cuda.empty_cache()

    def cast(self, a: Array, dtype: str) -> Array:
        return a.to(getattr(self.xp, dtype))

    def input_piece(self, number: Any, first: int, count: int) -> Array:
        # A default device for the whole process would slow every call down.
        with self.xp.device("cuda" if self.on_gpu else "cpu"):
            return super().input_piece(number, first, count)

    def copy(self, a: Array) -> Array:
        return a.clone(memory_format=self.xp.contiguous_format)

    def cummax(self, a: Array) -> Array:
        return a.cummax(0).values

    def log_softmax(self, a: Array) -> Array:
        return a.log_softmax(1)

    def row_medians(self, a: Array) -> Array:
        return a.median(1).values

    def sort(self, a: Array) -> Array:
        return a.sort().values

    def correlate(self, data: Array, mask: Array) -> Array:
        return self.xp.nn.functional.conv2d(data[None, None], mask[None, None])[0, 0]


class CompiledTorch(Torch):
    def __init__(self, on_gpu: bool) -> None:
        # The rows are already shared among processes, so each needs no pool of compilers.
        os.environ["TORCHINDUCTOR_COMPILE_THREADS"] = "1"
        super().__init__(on_gpu)

    def prepare(self, work: Callable[..., Array]) -> Callable[..., Array]:
        return functools.partial(self.xp.compile(work, dynamic=False, fullgraph=True), self)


class Jax(NumPy):
    # Compiled, an input or a checksum has no steps in memory.
    piece = 2**40

    def __init__(self, on_gpu: bool) -> None:
        os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
        os.environ["JAX_PLATFORMS"] = "cuda" if on_gpu else "cpu"
        import jax
        import jax.scipy.signal
        import jax.scipy.special

        jax.config.update("jax_enable_x64", True)
        jax.config.update("jax_default_matmul_precision", "highest")
        self.jax, self.xp = jax, jax.numpy
        self.special, self.signal = jax.scipy.special, jax.scipy.signal
        self.compiled_input = jax.jit(super().make_input, static_argnums=(1, 2))
        self.compiled_checksum = jax.jit(super().checksum)

    def version(self) -> str:
        return str(self.jax.__version__)

    def prepare(self, work: Callable[..., Array]) -> Callable[..., Array]:
        compiled: Callable[..., Array] = self.jax.jit(functools.partial(work, self))
        return compiled

    def wait(self, result: Array) -> None:
        result.block_until_ready()

    def make_input(self, number: Any, shape: Shape, dtype: str) -> Array:
        return self.compiled_input(number, shape, dtype)

    def checksum(self, result: Array) -> Array:
        return self.compiled_checksum(result)

    def copy(self, a: Array) -> Array:
        return a.copy()

    def log_softmax(self, a: Array) -> Array:
        return self.jax.nn.log_softmax(a, axis=1)


# Each peer's class, and the module that it needs.
PEERS: dict[str, tuple[type[NumPy], str]] = {
    "torch": (Torch, "torch"),
    "compiled": (CompiledTorch, "torch"),
    "cupy": (CuPy, "cupy"),
    "jax": (Jax, "jax"),
    "numpy": (NumPy, "numpy"),
}
