"""The peers, behind the few calls in which they differ. Each is imported only when it is used."""

import contextlib
import functools
import gc
import importlib
import math
import os
from collections.abc import Callable
from typing import Any

from calls import CudavecCalls, JaxCalls, NumPyCalls, TorchCalls
from steps import PROJECTIONS, SIGN_STRIDE, Input, Step, step_hash
from workloads import F32, F64, WEIGHTS_INPUT, Array, Row, Shape, input_hash


def results_of(value: Array) -> tuple[Array, ...]:
    return value if isinstance(value, tuple) else (value,)


class NumPy(NumPyCalls):
    # Inputs and checksums go by pieces, or their int64 steps would fill a GPU that peers share.
    piece = 2**24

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

    def prepare(self, row: Row) -> Callable[..., Array]:
        return functools.partial(row.work, self, **row.options)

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

    def positions(self, first: int, count: int) -> Array:
        return self.xp.arange(first, min(first + self.piece, count), dtype=self.xp.int64)

    def input_piece(self, number: Any, first: int, count: int) -> Array:
        return 0.5 + self.cast(input_hash(number, self.positions(first, count)), F64) / 2**22

    def make_input(self, number: Any, shape: Shape, dtype: str, skipped: int = 0) -> Array:
        def typed(values: Array) -> Array:
            if "int" in dtype:
                values = (values - 1) * 200
            return self.cast(values * (1 + 0.5j) if "complex" in dtype else values, dtype)

        count = math.prod(shape) + skipped
        starts = range(0, count, self.piece)
        pieces = [typed(self.input_piece(number, first, count)) for first in starts]
        return self.xp.reshape(self.join(pieces)[skipped:], shape)

    def make_step_input(self, number: Any, wanted: Input) -> Array:
        def make_piece(first: int) -> Array:
            level = step_hash(number, self.positions(first, count)) * levels // 2**22
            return self.cast(
                level if wanted.below else self.cast(level, F64) / levels, wanted.dtype
            )

        count, levels = math.prod(wanted.shape), wanted.levels()
        pieces = [make_piece(first) for first in range(0, count, self.piece)]
        return self.xp.reshape(self.join(pieces), wanted.shape)

    def join(self, pieces: list[Array], axis: int = 0) -> Array:
        return self.xp.concatenate(pieces, axis=axis)

    def checksum(self, result: Array) -> Array:
        values = self.xp.reshape(result, (-1,))
        wide = "complex128" if "complex" in str(values.dtype) else F64
        total: Array = 0
        for first in range(0, len(values), self.piece):
            sizes = abs(self.cast(values[first : first + self.piece], wide))
            total = total + self.xp.sum(sizes * self.input_piece(WEIGHTS_INPUT, first, len(values)))
        return total

    def sketch(self, result: Array) -> list[Array]:
        """See PROJECTIONS."""
        flat = self.xp.reshape(result, (-1,))
        sums: list[Array] = [0] * (1 + PROJECTIONS)
        for first in range(0, len(flat), self.piece):
            values = self.cast(flat[first : first + self.piece], F64)
            bits = input_hash(0, SIGN_STRIDE * self.positions(first, len(flat)))
            sums[0] = sums[0] + self.xp.sum(values * values)
            for i in range(1, 1 + PROJECTIONS):
                signs = self.cast(bits // 2 ** (22 - i) % 2 * 2 - 1, F64)
                sums[i] = sums[i] + self.xp.sum(values * signs)
        return [self.xp.sqrt(sums[0]), *sums[1:]]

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


class Torch(TorchCalls, NumPy):
    def __init__(self, on_gpu: bool) -> None:
        import torch

        self.xp, self.special, self.on_gpu = torch, torch.special, on_gpu
        torch.set_grad_enabled(False)
        torch.backends.cudnn.allow_tf32 = False
        torch.backends.cudnn.benchmark = True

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

    def positions(self, first: int, count: int) -> Array:
        with self.on_device():
            return super().positions(first, count)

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
        # Variants share a function, which past this many compiles would run eagerly.
        config: Any = importlib.import_module("torch._dynamo").config
        config.cache_size_limit = 64

    def prepare(self, row: Row) -> Callable[..., Array]:
        # A step may have a size that depends on values, which breaks the graph.
        compiled = self.xp.compile(row.work, dynamic=False, fullgraph=not isinstance(row, Step))
        return functools.partial(compiled, self, **row.options)


class Jax(JaxCalls, NumPy):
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
        self.compiled_step_input = jax.jit(super().make_step_input, static_argnums=1)
        self.compiled_checksum = jax.jit(super().checksum)
        self.compiled_sketch = jax.jit(super().sketch)

    def version(self) -> str:
        return str(self.jax.__version__)

    def prepare(self, row: Row) -> Callable[..., Array]:
        compiled: Callable[..., Array] = self.jax.jit(super().prepare(row))
        return compiled

    def wait(self, result: Array) -> None:
        for it in results_of(result):
            it.block_until_ready()

    def make_input(self, number: Any, shape: Shape, dtype: str, skipped: int = 0) -> Array:
        return self.compiled_input(number, shape, dtype, skipped)

    def checksum(self, result: Array) -> Array:
        return self.compiled_checksum(result)

    def make_step_input(self, number: Any, wanted: Input) -> Array:
        return self.compiled_step_input(number, wanted)

    def sketch(self, result: Array) -> list[Array]:
        return list(self.compiled_sketch(result))

    def copy(self, a: Array) -> Array:
        return a.copy()

    def log_softmax(self, a: Array) -> Array:
        return self.jax.nn.log_softmax(a, axis=1)


class Cudavec(CudavecCalls, NumPy):
    """No peer, but the Python package, for the rows that it writes as they do."""

    def __init__(self, on_gpu: bool) -> None:
        import cudavec

        self.xp = cudavec

    def prepare(self, row: Row) -> Callable[..., Array]:
        evaluate, work, options = self.xp.eval, row.work, row.options

        def run_step(*inputs: Array) -> Array:
            evaluate(*results_of(result := work(self, *inputs, **options)))
            return result

        if isinstance(row, Step):
            return run_step
        return lambda *inputs: (evaluate(result := work(self, *inputs)), result)[1]

    def wait(self, result: Array) -> None:
        self.xp.sync()

    def release_memory(self) -> None:
        self.xp.trim_memory()

    def costs(self, work: Callable[..., Array], inputs: list[Array]) -> list[int]:
        """One call's peak memory above the inputs, its launches, and the least bytes to move."""
        gc.collect()
        self.xp.reset_memory_peak()
        held, before = self.xp.memory_in_use(), self.xp.read_counter("launches")
        results = results_of(work(*inputs))
        peak, launches = self.xp.memory_peak() - held, self.xp.read_counter("launches") - before
        return [peak, launches, sum(it.nbytes for it in (*inputs, *results))]

    def make_step_input(self, number: Any, wanted: Input) -> Array:
        self.xp.eval(made := super().make_step_input(number, wanted))
        return made

    def cast(self, a: Array, dtype: str) -> Array:
        return self.xp.astype(a, getattr(self.xp, dtype))

    def join(self, pieces: list[Array], axis: int = 0) -> Array:
        return self.xp.concat(pieces, axis=axis)


# Each peer's class, and the module that it needs.
PEERS: dict[str, tuple[type[NumPy], str]] = {
    "torch": (Torch, "torch"),
    "compiled": (CompiledTorch, "torch"),
    "cupy": (CuPy, "cupy"),
    "jax": (Jax, "jax"),
    "numpy": (NumPy, "numpy"),
}
