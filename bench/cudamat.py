"""Times the CudaMat interface on 512 x 512 x 256 volumes, beside the original library's figures.

Calls go through ctypes, into outputs that already exist. A bandwidth counts each input and each
output once. The original's times were taken on an H100, so the ratios hold only on that card.
"""

import argparse
import ctypes
import os
import statistics
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from timing import time_calls

SEED_FLOATS = 1_000_003
TO_DEVICE = 1
size, pointer = ctypes.c_size_t, ctypes.c_void_p


class Sizes(ctypes.Structure):
    _fields_ = (("s", size * 5),)


class Flags(ctypes.Structure):
    _fields_ = (("s", ctypes.c_ubyte * 5),)


class Row(NamedTuple):
    label: str
    function: str
    arguments: tuple[Any, ...]
    floats: float  # read and written; 0 for work that memory does not limit
    original_ms: float = 0


def sizes(*values: int, filler: int = 1) -> Sizes:
    return Sizes((*values, *[filler] * (5 - len(values))))


def random_block(library: ctypes.CDLL, floats: int, as_mask: bool = False) -> ctypes.c_void_p:
    """Uniform in [0.5, 1.5), or zeros and ones at equal odds."""
    values = np.random.default_rng(floats).random(SEED_FLOATS, np.float32) + np.float32(0.5)
    values = np.resize(np.floor(values) if as_mask else values, floats)
    block = pointer(library.CudaMalloc(values.nbytes))
    library.CudaMemcpy(block, pointer(values.ctypes.data), values.nbytes, TO_DEVICE)
    return block


def make_rows(library: ctypes.CDLL, side: int) -> Iterator[Row]:
    extents = side, side, side // 2
    n = side**3 // 2
    shape, count, none = sizes(*extents), size(n), Flags()
    x, out = (random_block(library, 2 * n + 2) for _ in range(2))
    y = random_block(library, 9 * n // 4)
    mask = random_block(library, n, as_mask=True)
    result, one = (ctypes.c_double * 2)(), ctypes.c_float(1)

    for d, extent in enumerate(extents):
        arguments = x, y, out, count, 3, shape, none, Flags(tuple(int(a == d) for a in range(5)))
        label, floats = f"times, broadcast along {d + 1}", 2 * n + n / extent
        yield Row(label, "arr_times_arr", arguments, floats, 1.56 if d == 2 else 0)
    whole = x, y, out, count, 0, shape, none, none
    yield Row("complex times", "carr_times_carr", whole, 6 * n, 0.538)
    yield Row("complex divide", "carr_divide_carr", whole, 6 * n)
    yield Row("complex plus real", "carr_plus_arr", whole, 5 * n)
    yield Row("complex times, broadcast along 3", "carr_times_carr", arguments, 4 * n + 2 * side**2)

    yield Row("sum", "sum_arr", (x, count, result), n, 50.5)
    yield Row("complex sum", "sum_carr", (x, count, result), 2 * n)
    yield Row("max", "max_arr", (x, count, result), n, 52.8)
    for dim, extent, original_ms in zip((1, 2, 3), extents, (0.280, 0, 0.098), strict=True):
        kept, along = n / extent, (shape.s, dim)
        yield Row(f"psum along {dim}", "psum_arr", (x, None, out, *along), n + kept, original_ms)
        yield Row(f"masked psum along {dim}", "psum_arr", (x, mask, out, *along), 2 * n + kept)
        yield Row(f"complex psum along {dim}", "psum_carr", (x, None, out, *along), 2 * (n + kept))
        yield Row(f"pmax along {dim}", "pmax_arr", (x, None, out, None, *along), n + kept)
        label, floats = f"pmax with positions along {dim}", n + 2 * kept
        yield Row(label, "pmax_arr", (x, None, out, y, *along), floats)
        yield Row(f"masked {label}", "pmax_arr", (x, mask, out, y, *along), n + floats)

    shifted = x, sizes(7, 100, 255, filler=0).s, out, shape.s, count
    yield Row("circshift", "arr_circshift_vec", shifted, 2 * n, 1.22)
    yield Row("complex circshift", "carr_circshift_vec", shifted, 4 * n)
    yield Row("fftshift", "arr_times_const_rotate", (x, one, out, shape, sizes(), 3, 1, 1), 4 * n)
    for axes in "zxy", "yxz", "xzy", "yzx", "zyx":
        permuted = x, sizes(*map("xyz".index, axes), 3, 4).s, out, shape.s, count
        label = f"permute to ({', '.join(axes)})"
        yield Row(label, "arr_permute_vec", permuted, 2 * n, 5.44 if axes == "zxy" else 0)
    yield Row(f"complex {label}", "carr_permute_vec", permuted, 4 * n)

    found = ctypes.pointer(size())
    yield Row("subsref, half-true mask", "arr_subsref_arr", (x, mask, out, count, found), 0, 128)
    correlated = mask, x, out, sizes(5, 5, 5), shape, count, size(3)
    yield Row("conv, 5 x 5 x 5", "arr_conv_arr", correlated, 0, 227)
    yield Row("svd3D_last, a quarter as deep", "svd3D_last", (x, out, y, size(n // 4)), 0, 7.00)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path, help="the path of libcudavec.so")
    parser.add_argument("--side", type=int, default=512, help="of a volume half as deep")
    options = parser.parse_args()
    if not 8 <= options.side <= 768:
        parser.error("--side must be 8 to 768")
    os.environ["CUDAVEC_DRAFTS"] = "0"
    library = ctypes.CDLL(str(options.library.resolve()))
    library.CudaMalloc.restype, library.cv_last_error.restype = pointer, ctypes.c_char_p
    comparable = options.side == parser.get_default("side")

    ratios = []
    print("| Work | ms | TB/s | Original, ms | Ratio |\n|---|---|---|---|---|")
    for row in make_rows(library, options.side):
        function = library["CUDA" + row.function]
        ms = time_calls(lambda _: library.CudaDeviceSynchronize(), function, list(row.arguments))
        if error := library.cv_last_error():
            sys.exit(error.decode())
        cells = [
            row.label,
            f"{ms:.3f}",
            f"{4e-9 * row.floats / ms:.2f}" if row.floats else "",
            "",
            "",
        ]
        if row.original_ms and comparable:
            ratios.append(row.original_ms / ms)
            cells[3:] = f"{row.original_ms:g}", f"{ratios[-1]:.2f}"
        print("|", " | ".join(cells), "|", flush=True)
    if ratios:
        mean = statistics.geometric_mean(ratios)
        print(f"\nThe ratios' geometric mean is {mean:.1f}, and the least is {min(ratios):.2f}.")


if __name__ == "__main__":
    main()
