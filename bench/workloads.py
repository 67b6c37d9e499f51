"""The benchmark's rows: their inputs, their work as the peers write it, and their checksums."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

Array = Any
Shape = tuple[int, ...]
Key = int | str  # a row's number, or a name such as "S1"

F16, F32, F64 = "float16", "float32", "float64"
SIZES = {"int8": 1, "int16": 2, F16: 2, F32: 4, F64: 8, "complex64": 8}

# A result's checksum is the float64 sum of abs(result) times this input, so that order counts.
WEIGHTS_INPUT = 3

# How far two checksums may differ, as a fraction.
EXACT = 1e-10  # float64 work, or float32 work with one right answer
ROUNDED = 1e-5
LOOSE = 1e-3  # a long float32 scan; a median that is the mean of the middle two


@dataclass(frozen=True)
class Row:
    title: str
    dtype: str
    shapes: list[Shape]
    work: Callable[..., Array]  # takes a library of libraries.py, then the inputs
    passes: float  # the least bytes read and written, in first inputs; 0 if that is no limit
    tolerance: float = EXACT
    without: tuple[str, ...] = ()  # the peers that sit this row out
    base: int = 0  # the row whose work this one does on other inputs
    skipped: int = 0  # elements before each input's first, which is then not aligned
    options: dict[str, Any] = field(default_factory=dict)  # the work's keyword arguments
    unwarmed: tuple[str, ...] = ()  # the libraries whose first call must have the GPU to itself
    batch_ms: float = 40  # long beside a batch's one wait, which takes JAX about a millisecond

    def bytes_moved(self) -> float:
        return self.passes and self.passes * math.prod(self.shapes[0]) * SIZES[self.dtype]

    def agrees(self, ours: Sequence[float], theirs: Sequence[float]) -> bool:
        return math.isclose(ours[0], theirs[0], rel_tol=self.tolerance)


def parse_key(text: str) -> Key:
    return int(text) if text.isdecimal() else text.upper()


def input_hash(number: Any, position: Array) -> Array:
    """22 random bits for each int64 position. The input is 0.5 + bits / 2^22, exact in float32."""
    h = (position + 7919 * number) * 48271 % 2147483647
    return (h * h + position) % 2147483647 % 2**22


def gelu(lib: Any, x: Array) -> Array:
    return 0.5 * x * (1 + lib.xp.tanh(0.7978845608 * (x + 0.044715 * x * x * x)))


def black_scholes(lib: Any, spot: Array, strike: Array, years: Array) -> Array:
    def normal_cdf(d: Array) -> Array:
        return 0.5 * (1 + lib.special.erf(d * 0.7071067811865476))

    rate, volatility = 0.02, 0.3
    spread = volatility * lib.xp.sqrt(years)
    d1 = (lib.xp.log(spot / strike) + (rate + 0.5 * volatility * volatility) * years) / spread
    return spot * normal_cdf(d1) - strike * lib.xp.exp(-rate * years) * normal_cdf(d1 - spread)


def neighbours_mean(lib: Any, a: Array) -> Array:
    return 0.25 * (a[:-2, 1:-1] + a[2:, 1:-1] + a[1:-1, :-2] + a[1:-1, 2:])


def make_rows(shrink: int) -> dict[int, Row]:
    """The rows, with 2^shrink times fewer elements than on a GPU."""

    def flat(power: int, *inner: int) -> list[Shape]:
        return [(2 ** (power - shrink), *inner)]

    def grid(*extents: int) -> list[Shape]:
        return [tuple(extent >> shrink // len(extents) for extent in extents)]

    def correlation(side: int, mask: int) -> Row:
        shapes = [*grid(side, side), (mask, mask)]
        title = f"valid correlation {mask}x{mask}"
        return Row(title, F64, shapes, lambda lib, a, b: lib.correlate(a, b), 2, without=eager)

    square, cube, logits = grid(16384, 16384), grid(512, 512, 512), grid(32768, 4096)
    factors = grid(4096, 4096) * 2
    tiny: list[Shape] = [(1024,)]
    inner_share = (1 - 12 / cube[0][0]) ** 3
    eager, no_jit = ("compiled",), ("compiled", "jax")
    # fmt: off
    rows = [
        Row("copy", F32, flat(28), lambda lib, a: lib.copy(a), 2, without=no_jit),
        Row("a + b", F64, flat(27) * 2, lambda lib, a, b: a + b, 3),
        Row("log(a)", F64, flat(27), lambda lib, a: lib.xp.log(a), 2),
        Row("a ^ 2.5", F64, flat(27), lambda lib, a: a**2.5, 2),
        Row("copy of an inner box", F64, cube, lambda lib, a: lib.copy(a[6:-6, 6:-6, 6:-6]),
            2 * inner_share),
        Row("matrix + row", F32, [*square, square[0][1:]], lambda lib, a, b: a + b, 2),
        Row("transposed copy", F32, square, lambda lib, a: lib.copy(a.T), 2),
        Row("roll", F32, cube, lambda lib, a: lib.xp.roll(a, (7, 100, 255), (0, 1, 2)), 2),
        Row("GELU written out", F32, flat(27), gelu, 2, ROUNDED),
        Row("Black-Scholes", F32, flat(26) * 3, black_scholes, 4, ROUNDED),
        Row("mean of 4 shifted slices", F64, grid(8192, 8192), neighbours_mean, 2),
        Row("sum((a - b) * (a - b))", F32, flat(27) * 2,
            lambda lib, a, b: ((a - b) * (a - b)).sum(), 2, ROUNDED),
        Row("sum", F32, flat(28), lambda lib, a: a.sum(), 1, ROUNDED),
        Row("sum of each column", F32, square, lambda lib, a: a.sum(0), 1, ROUNDED),
        Row("sum of each short row", F32, flat(25, 8), lambda lib, a: a.sum(1), 1.125, ROUNDED),
        Row("argmax", F32, flat(28), lambda lib, a: a.argmax(), 1),
        Row("cumsum", F32, flat(27), lambda lib, a: a.cumsum(0), 2, LOOSE),
        Row("cumsum down columns", F32, flat(20, 128), lambda lib, a: a.cumsum(0), 2, LOOSE),
        Row("cummax with positions", F32, flat(24), lambda lib, a: lib.cummax(a), 4,
            without=(*no_jit, "cupy")),
        Row("log_softmax of rows", F32, logits, lambda lib, a: lib.log_softmax(a), 2, ROUNDED),
        Row("logsumexp of rows", F32, logits, lambda lib, a: lib.special.logsumexp(a, 1), 1,
            ROUNDED),
        Row("median", F32, flat(26), lambda lib, a: lib.xp.median(a), 1, LOOSE, eager),
        Row("median of rows", F32, grid(16384, 4096), lambda lib, a: lib.row_medians(a), 1,
            max(LOOSE, 2.0 ** (shrink / 2 - 12)), eager),
        Row("sort", F32, flat(26), lambda lib, a: lib.sort(a), 2, without=eager),
        Row("a[a > 1]", F32, flat(27), lambda lib, a: a[a > 1], 1.5, without=no_jit),
        correlation(8192, 3),
        correlation(8192, 7),
        correlation(4096, 15),
        Row("matmul", F64, factors, lambda lib, a, b: a @ b, 0, without=eager),
        Row("matmul", F32, factors, lambda lib, a, b: a @ b, 0, ROUNDED, eager),
        Row("a + b, 1024 elements", F32, tiny * 2, lambda lib, a, b: a + b, 0),
        Row("GELU, 1024 elements", F32, tiny, gelu, 0, ROUNDED),
        Row("a + b", F32, flat(28) * 2, lambda lib, a, b: a + b, 3, without=no_jit),
        Row("a + b, 1024 elements", F64, tiny * 2, lambda lib, a, b: a + b, 0, without=no_jit),
        Row("fftn", "complex64", cube, lambda lib, a: lib.xp.fft.fftn(a), 0, LOOSE, no_jit),
        Row("inverse", F64, factors[:1], lambda lib, a: lib.xp.linalg.inv(a), 0, ROUNDED, no_jit),
    ]
    # fmt: on
    return dict(enumerate(rows, start=1))
