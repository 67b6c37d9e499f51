"""The rows' work at other sizes, alignments, types and shapes, to show that speed is general."""

import dataclasses
import itertools
from collections.abc import Iterator

from workloads import F32, F64, LOOSE, ROUNDED, Row, Shape

NARROW_FLOATS = 2e-2
# For each family, its row, whether it works on a matrix, and the other types that it takes.
FAMILIES = [
    (2, False, "int8 float16 complex64"),
    (3, False, "float16 complex64"),
    (6, True, "int8 float16 complex64"),
    (7, True, "int8 float16 complex64"),
    (9, False, "float16"),
    (13, False, "int8 int16 complex64"),
    (14, True, "int8 float16 complex64"),
    (15, True, "int8 float16 complex64"),
    (16, False, "int8 float16"),
    (17, False, "int8 int16 complex64"),
    (18, True, "int8 complex64"),
    (20, True, "float16"),
    (23, True, "int8 float16"),
    (24, False, "int8 float16"),
    (25, False, "int8 float16"),
]
# These hold several times their input in positions or scratch.
ORDERING = (23, 24, 25)


def variants(
    number: int, matrix: bool, types: str, shrink: int
) -> Iterator[tuple[str, str, Shape, int]]:
    """A name, a type, a shape and the elements skipped."""
    count, side = 2 ** (26 - shrink), 2 ** (13 - shrink // 2)
    usual = (side, side) if matrix else (count,)
    yield "odd", F32, (side - 1, side + 3) if matrix else (count - 12345,), 0
    yield "unaligned", F32, usual, 1
    for dtype in types.split():
        yield "", dtype, usual, 0
    if matrix:
        yield "tall", F32, (count // 24, 24), 0
        yield "wide", F32, (24, count // 24), 0
    # Ten times the row's own size, which for most passes 2^31 bytes, and for some 2^31 elements.
    times = 10 * (1 if number in ORDERING else 4 if number in (6, 7, 13, 14, 15, 16) else 2)
    yield "tenfold", F32, (times * side // 2, 2 * side) if matrix else (times * count,), 0


def cases(rows: dict[int, Row], shrink: int) -> Iterator[tuple[int, str, str, list[Shape], int]]:
    for number, matrix, types in FAMILIES:
        for name, dtype, shape, skipped in variants(number, matrix, types, shrink):
            shapes = [shape, shape[1:]] if number == 6 else [shape] * len(rows[number].shapes)
            yield number, name, dtype, shapes, skipped
    side = 4096 >> shrink // 2
    for name, dtype, shape, skipped in [
        ("odd", F64, (side - 1, side + 3), 0),
        ("unaligned", F64, (side, side), 1),
        ("", F32, (side, side), 0),
        ("", "float16", (side, side), 0),
        ("tall", F64, (side * side // 24, 24), 0),
        ("wide", F64, (24, side * side // 24), 0),
    ]:
        yield 27, name, dtype, [shape, (7, 7)], skipped
        if name not in ("tall", "wide"):
            yield 30, name, dtype, [shape, shape[::-1]], skipped
    yield 30, "", "complex64", [(side, side)] * 2, 0
    yield 30, "tall", F32, [(side * side // 24, 24), (24, 24)], 0
    yield 30, "wide", F32, [(24, side * side // 24), (side * side // 24, 24)], 0


def make_sweep(rows: dict[int, Row], shrink: int) -> dict[int, Row]:
    def variant(number: int, name: str, dtype: str, shapes: list[Shape], skipped: int) -> Row:
        row = rows[number]
        # PyTorch convolves float32 in TF32, and NumPy's median of 24 is the mean of two.
        least = NARROW_FLOATS if dtype == "float16" else LOOSE if number == 27 else ROUNDED
        return dataclasses.replace(
            row,
            title=f"{row.title.replace('short ', '')}, {name}".rstrip(", "),
            dtype=dtype,
            shapes=shapes,
            passes=1 if number == 15 else row.passes,
            tolerance=0.05 if number == 23 and shrink else max(row.tolerance, least),
            without=("compiled", "cupy", "jax"),
            base=number,
            skipped=skipped,
        )

    return dict(zip(itertools.count(101), itertools.starmap(variant, cases(rows, shrink))))
