"""The peers, behind the few calls in which they differ. Each is imported only when it is used."""

import contextlib
import functools
import importlib
import math
import os
from collections.abc import Callable
from typing import Any

from workloads import F32, F64, WEIGHTS_INPUT, Array, Shape, input_hash


class NumPy:
    # Inputs and checksums go by pieces, or their int64 steps would fill a GPU that peers share.
    piece = 2**24
    xp: Any

    def __init__(self, on_gpu: bool) -> None:
        import numpy

        self.xp, self.scipy = numpy, "scipy"

    # These load at first use, so as not to count in the time to a first sum.
    @functools.cached_property
    def special(self) -> Any:
        return importlib.import_module(f"{self.scipy}.special")

    @functools.cached_property
    def signal(self) -> Any:
        return importlib.import_module(f"{self.scipy}.signal")

    @functools.cached_property
    def random(self) -> Any:
        return self.xp.random.default_rng(1)

    def version(self) -> str:
        return str(self.xp.__version__)

    def prepare(self, work: Callable[..., Array]) -> Callable[..., Array]:
        return functools.partial(work, self)

    def wait(self, result: Array) -> None:
        """Returns when the result, and all that was queued before it, is computed."""

    def release_memory(self) -> None:
        """Gives spare device memory back, for the other peers."""

    def peak_memory(self, run: Callable[[], object]) -> int:
        """The most bytes that arrays hold during the call, or 0 if that is unknown."""
        return 0

    def on_device(self) -> contextlib.AbstractContextManager[Any]:
        """Within it, new arrays are on the device."""
        return contextlib.nullcontext()

    def cast(self, a: Array, dtype: str) -> Array:
        return a.astype(dtype)

    def uniform(self, shape: Shape) -> Array:
        return self.random.random(shape, dtype=F32)

    def normal(self, shape: Shape) -> Array:
        return self.random.standard_normal(shape, dtype=F32)

    def input_piece(self, number: Any, first: int, count: int) -> Array:
        position = self.xp.arange(first, min(first + self.piece, count), dtype=self.xp.int64)
        return 0.5 + self.cast(input_hash(number, position), F64) / 2**22

    def make_input(self, number: Any, shape: Shape, dtype: str, skipped: int = 0) -> Array:
        def typed(values: Array) -> Array:
            if "int" in dtype:
                values = (values - 1) * 200
            return self.cast(values * (1 + 0.5j) if "complex" in dtype else values, dtype)

        count = math.prod(shape) + skipped
        starts = range(0, count, self.piece)
        pieces = [typed(self.input_piece(number, first, count)) for first in starts]
        return self.xp.reshape(self.join(pieces)[skipped:], shape)

    def join(self, pieces: list[Array]) -> Array:
        return self.xp.concatenate(pieces)

    def checksum(self, result: Array) -> Array:
        values = self.xp.reshape(result, (-1,))
        wide = "complex128" if "complex" in str(values.dtype) else F64
        total: Array = 0
        for first in range(0, len(values), self.piece):
            sizes = abs(self.cast(values[first : first + self.piece], wide))
            total = total + self.xp.sum(sizes * self.input_piece(WEIGHTS_INPUT, first, len(values)))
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

        self.xp, self.scipy = cupy, "cupyx.scipy"

    def wait(self, result: Array) -> None:
        self.xp.cuda.runtime.deviceSynchronize()

    def release_memory(self) -> None:
        self.xp.get_default_memory_pool().free_all_blocks()

    def peak_memory(self, run: Callable[[], object]) -> int:
        pool, peak = self.xp.get_default_memory_pool(), 0

        def allocate(size: int) -> Any:
            nonlocal peak
            block = pool.malloc(size)
            peak = max(peak, pool.used_bytes())
            return block

        with self.xp.cuda.using_allocator(allocate):
            run()
        return peak

    def normal(self, shape: Shape) -> Array:
        # Its older interface, through cuRAND, is the faster one.
        return self.xp.random.standard_normal(shape, dtype=F32)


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

    def peak_memory(self, run: Callable[[], object]) -> int:
        if not self.on_gpu:
            return 0
        self.xp.cuda.reset_peak_memory_stats()
        before = self.xp.cuda.memory_allocated()
        run()
        return int(self.xp.cuda.max_memory_allocated() - before)

    # A default device slows every call down, so it is set only to make arrays.
    def on_device(self) -> Any:
        return self.xp.device("cuda" if self.on_gpu else "cpu")

    def uniform(self, shape: Shape) -> Array:
        return self.xp.rand(shape, device=self.on_device())

    def normal(self, shape: Shape) -> Array:
        return self.xp.randn(shape, device=self.on_device())

    def cast(self, a: Array, dtype: str) -> Array:
        return a.to(getattr(self.xp, dtype))

    def input_piece(self, number: Any, first: int, count: int) -> Array:
        with self.on_device():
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
        data, mask = data[None, None], mask[None, None]
        if not self.on_gpu:
            return self.xp.nn.functional.conv2d(data, mask)[0, 0]
        # For one channel, conv2d() picks a cuDNN kernel that is 30 times slower than this.
        depthwise = self.xp.ops.aten._conv_depthwise2d
        return depthwise(data, mask, mask.shape[2:], None, (1, 1), (0, 0), (1, 1))[0, 0]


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

        jax.config.update("jax_enable_x64", True)
        jax.config.update("jax_default_matmul_precision", "highest")
        self.jax, self.xp, self.scipy = jax, jax.numpy, "jax.scipy"
        self.compiled_input = jax.jit(super().make_input, static_argnums=(1, 2, 3))
        self.compiled_checksum = jax.jit(super().checksum)

    def version(self) -> str:
        return str(self.jax.__version__)

    def prepare(self, work: Callable[..., Array]) -> Callable[..., Array]:
        compiled: Callable[..., Array] = self.jax.jit(functools.partial(work, self))
        return compiled

    def wait(self, result: Array) -> None:
        result.block_until_ready()

    def make_input(self, number: Any, shape: Shape, dtype: str, skipped: int = 0) -> Array:
        return self.compiled_input(number, shape, dtype, skipped)

    def checksum(self, result: Array) -> Array:
        return self.compiled_checksum(result)

    def copy(self, a: Array) -> Array:
        return a.copy()

    def log_softmax(self, a: Array) -> Array:
        return self.jax.nn.log_softmax(a, axis=1)


class Cudavec(NumPy):
    """No peer, but the Python package, for the rows that it writes as they do."""

    def __init__(self, on_gpu: bool) -> None:
        import cudavec

        self.xp = cudavec

    def prepare(self, work: Callable[..., Array]) -> Callable[..., Array]:
        evaluate = self.xp.eval
        return lambda *inputs: (evaluate(result := work(self, *inputs)), result)[1]

    def wait(self, result: Array) -> None:
        self.xp.sync()

    def cast(self, a: Array, dtype: str) -> Array:
        return self.xp.astype(a, getattr(self.xp, dtype))

    def join(self, pieces: list[Array]) -> Array:
        return self.xp.concat(pieces)


# Each peer's class, and the module that it needs.
PEERS: dict[str, tuple[type[NumPy], str]] = {
    "torch": (Torch, "torch"),
    "compiled": (CompiledTorch, "torch"),
    "cupy": (CuPy, "cupy"),
    "jax": (Jax, "jax"),
    "numpy": (NumPy, "numpy"),
}
