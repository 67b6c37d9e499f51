"""Steps of real programs, S1 to S29: a formula of formulas.py on inputs of given shapes."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import formulas as f
from workloads import EXACT, F16, F32, F64, LOOSE, ROUNDED, Array, Row, Shape, input_hash

# A result's sketch is its 2-norm, then its sums under this many patterns of random signs. The sums
# of two results differ by about the norm of their difference, however many elements they have.
PROJECTIONS = 4
# The signs hash this multiple of the position, so that they are unrelated to any input.
SIGN_STRIDE = 7907

# That norm's limit, as a fraction of the result's, goes by the first input's type, but for these.
USUAL_TOLERANCES = {F16: 3e-3, F32: ROUNDED}
LONG_SUMS = 1e-4  # which some peers add one by one
TOLERANCES: dict[tuple[object, str], float] = {
    **{(it, F32): LONG_SUMS for it in (f.softmax, f.layer_norm, f.statistics)},
    **{(it, F32): EXACT for it in (f.gather, f.top_ten, f.argsort)},
    (f.standardise, F32): LOOSE,  # longer sums still
    (f.bilinear, F32): LOOSE,  # a fused multiply-add moves a place by 1e-4 of a pixel
    (f.mandelbrot, F32): 1e-2,  # a few points escape a step sooner or later
    (f.attention, F16): 1.2e-3,  # equal weights would be only 3e-3 away
    (f.solve, F64): 1e-6,  # the residual grows with the solution
}
CHECKED: dict[object, Callable[..., Array]] = {
    f.nearest: f.chosen_distances,
    f.solve: f.right_sides,
    f.fft_filter: f.inner_frequencies,
}
# CuPy has no call for these, and JAX compiles nothing whose size depends on values.
WITHOUT: dict[object, tuple[str, ...]] = {
    **dict.fromkeys([f.top_ten, f.dense, f.attention, f.convolution], ("cupy",)),
    f.unique_counts: ("jax",),
}


def step_hash(number: Any, position: Array) -> Array:
    """After one round, neighbours are so related that some 8 x 8 matrices are singular."""
    return input_hash(number, position + input_hash(number, position))


@dataclass(frozen=True)
class Input:
    """Floats in [0, 1), or integers in [0, below)."""

    shape: Shape
    dtype: str
    below: int = 0
    positions: bool = False  # which in Lua count from 1

    def levels(self) -> int:
        """How many values there are. The type holds each exactly."""
        return self.below or (2**11 if self.dtype == F16 else 2**22)


@dataclass(frozen=True)
class Step(Row):
    """Its work may give a tuple. cudavec's process counts the bytes, so `passes` is 0."""

    inputs: Sequence[Input] = ()
    checked: Callable[..., Array] | None = None

    def agrees(self, ours: Sequence[float], theirs: Sequence[float]) -> bool:
        """Takes the sketches of all results, end to end."""
        size = 1 + PROJECTIONS
        return len(ours) == len(theirs) and all(
            math.dist(ours[first : first + size], theirs[first : first + size])
            <= self.tolerance * math.sqrt(PROJECTIONS) * theirs[first]
            < math.inf
            for first in range(0, len(ours), size)
        )


def step(title: str, work: Callable[..., Array], *inputs: Input, **options: Any) -> Step:
    dtype = inputs[0].dtype
    return Step(
        title,
        dtype,
        [it.shape for it in inputs],
        work,
        passes=0,
        tolerance=TOLERANCES.get((work, dtype), USUAL_TOLERANCES.get(dtype, EXACT)),
        without=WITHOUT.get(work, ()),
        # cuDNN times its algorithms in the first call.
        unwarmed=("torch",) if work is f.convolution else (),
        inputs=inputs,
        checked=CHECKED.get(work),
        options=options,
    )


def f16(*shape: int) -> Input:
    return Input(shape, F16)


def f32(*shape: int) -> Input:
    return Input(shape, F32)


def f64(*shape: int) -> Input:
    return Input(shape, F64)


def shrinkers(shrink: int) -> list[Callable[[int], int]]:
    """For an extent that shrinks alone, as one of two, and as one of three."""

    def among(count: int) -> Callable[[int], int]:
        return lambda extent: max(extent >> shrink // count, 3)

    return [among(1), among(2), among(3)]


def make_steps(shrink: int) -> dict[str, Step]:
    n, n2, n3 = shrinkers(shrink)

    def positions(count: int, below: int) -> Input:
        return Input((count,), "int64", below, positions=True)

    tokens, grid, plane = f16(n(32768), 4096), f32(n2(8192), n2(8192)), f32(n2(4096), n2(4096))
    angles, matrices, groups = f16(n2(4096), 64), f32(n(2**22), 3, 3), n2(2**16)
    # fmt: off
    steps = [
        step("softmax written out", f.softmax, f32(n(32768), 4096)),
        step("layer norm written out", f.layer_norm, f32(n(131072), 1024), f32(1024), f32(1024)),
        step("residual + RMS norm", f.residual_norm, tokens, tokens, f16(4096)),
        step("standardise columns", f.standardise, f32(n(2**20), 128)),
        step("sum, squares, min, max", f.statistics, f32(n(2**28))),
        step("nearest centre", f.nearest, f32(n(2**20), 16), f32(64, 16)),
        step("n-body", f.n_body, f32(n2(8192), 3), f32(n2(8192))),
        step("Game of Life", f.life, Input((n2(16384), n2(16384)), "uint8", 2)),
        step("diffusion, edge padding", f.diffusion, grid),
        step("Gray-Scott", f.gray_scott, grid, grid),
        step("Adam update", f.adam, *[f32(n(2**26))] * 4),
        step("rotary embedding", f.rotary, f16(n2(256), n2(4096), 128), angles, angles),
        step("Mandelbrot, 16 steps", f.mandelbrot, plane, plane),
        step("bilinear lookup", f.bilinear, f32(n2(2048), n2(2048)), plane, plane),
        step("gather of rows", f.gather, f32(n(65536), 256), positions(n(2**20), n(65536))),
        step("sum by group", f.group_sums, f32(n(2**26)), positions(n(2**26), groups),
             groups=groups),
        step("top 10 of rows", f.top_ten, f32(n2(2048), n2(50257))),
        step("argsort", f.argsort, f32(n(2**25))),
        step("unique with counts", f.unique_counts, Input((n(2**25),), "int32", n(2**20))),
        step("3x3 products", f.product, matrices, matrices),
        step("4x4 solves", f.solve, f64(n(2**20), 4, 4), f64(n(2**20), 4, 1)),
        step("FFT filter", f.fft_filter, grid, f32(n2(8192), 1)),
        step("dense layer + GELU", f.dense, f16(n2(32768), n3(1024)), f16(n3(1024), n2(4096)),
             f16(n2(4096))),
        step("attention", f.attention, *[f16(n3(8), n3(16), n3(1024), 64)] * 3),
        step("conv 3x3 + ReLU", f.convolution, f16(n(64), 64, n3(56), n3(56)), f16(64, 64, 3, 3),
             relu=True),
        step("conv 7x7 stride 2", f.convolution, f32(n(64), 3, n3(224), n3(224)), f32(64, 3, 7, 7),
             stride=2),
        step("depthwise conv 3x3", f.convolution, f32(n(64), 128, n3(56), n3(56)),
             f32(128, 1, 3, 3), groups=128),
        step("conjugate gradient", f.conjugate_gradient, *[f64(n2(512), n2(512))] * 3),
        step("Runge-Kutta step", f.runge_kutta, f32(3, 4096)),
    ]
    # fmt: on
    return {f"S{number}": it for number, it in enumerate(steps, start=1)}
