"""Block copies and diagonals."""

import numpy as np
from calls import HUGE, Call, Checked, Output, calls_of, padded, sample


def box(start, count, step):
    return np.ix_(*(s + np.arange(n) * d for s, n, d in zip(start, count, step, strict=True)))


def swapped(values):
    return (values[1], values[0], *values[2:])


@calls_of(
    "arr_{3,5}dsubcpy_{arr,carr}",
    "carr_{3,5}dsubcpy{,T,CT}_carr",
    "arr_{3,5}dsubcpyT_arr",
)
def block_copy(name):
    src_kind, form, dst_kind = name.split("_")
    rank = int(form[0])
    turn = swapped if "T" in form else tuple

    def call(src_shape, dst_shape, src_start, count, dst_start, src_step=(), dst_step=(), lead=0):
        """The `dst_` arguments are given in the source's axes."""
        src_shape, dst_shape, count, src_step, dst_step = (
            padded(values)[:rank] for values in (src_shape, dst_shape, count, src_step, dst_step)
        )
        src_start, dst_start = padded(src_start, 0)[:rank], padded(dst_start, 0)[:rank]
        src, before = sample(src_shape, src_kind), sample(dst_shape, dst_kind)
        after = before.copy()
        block = src[box(src_start, count, src_step)]
        after[box(dst_start, count, dst_step)] = block.conj() if "CT" in form else block
        order = turn(range(rank))
        dst = Output(after.transpose(order), before=before.transpose(order))
        steps = (src_step, turn(dst_step)) if rank == 5 else ()
        return Call(
            src,
            dst,
            src_shape,
            turn(dst_shape),
            src_start,
            count,
            turn(dst_start),
            *steps,
            lead=lead,
        )

    def start(*values):
        return padded(values, 0)[:rank]

    good = call((4, 5, 2), (3, 6, 3), (1, 2, 0), (3, 2, 2), (0, 1, 1))
    yield good
    yield good.refused("leave src", src_start=start(2, 2, 0))
    yield good.refused("leave src", src_start=start(-1, 2, 0))
    yield good.refused("leave dst", dst_start=start(0, 0, 2))
    yield good.refused("leave dst", dst_start=start(0, -1, 0))
    yield good.refused("leave dst", dst_start=start(2**63 - 1, 0, 0))
    yield call((70, 45, 3), (67, 50, 3), (3, 1, 0), (65, 43, 3), (1, 7, 0), lead=1)
    yield call((4, 5, 2), (3, 6, 3), (0,), (3, 0, 2), (0,))
    yield call((0,), (0,), (0,), (0,), (0,))
    if rank == 5:
        for step in 2, -2, HUGE, -(2**63):
            yield good.refused("leave src", src_step=padded((step,)))
            yield good.refused("leave dst", dst_step=padded((1, 1, step)))
        shapes = (7, 5, 2, 4, 3), (9, 4, 3, 3, 5)
        steps = (-2, 2, 0, 3, 1), (3, -1, 1, -2, 2)
        yield call(*shapes, (6, 0, 1, 0, 1), (3, 3, 3, 2, 2), (1, 3, 0, 2, 1), *steps)
        yield call((3, 2), (3, 2), (0, 1), (3, 1), (0, 0), (1, HUGE), (1, -HUGE))
        src = sample((1, 1, 9), src_kind)
        written = src.conj() if "CT" in form else src
        dst = Checked(
            np.zeros_like(sample(2, dst_kind)), lambda dst: dst[0] in written and dst[1] == 0
        )
        shape = padded(src.shape)
        yield Call(src, dst, shape, padded((2,)), start(), shape, start(), padded(()), start())
    if name == "arr_3dsubcpyT_arr":
        src, dst = np.float32([1, 2, 3, 4, 5, 6]), Output([1, 3, 5, 2, 4, 6])
        yield Call(src, dst, (2, 3, 1), (3, 2, 1), start(), (2, 3, 1), start())


@calls_of("const_{3,5}dsubcpy_arr", "cconst_{3,5}dsubcpy_carr")
def block_fill(name):
    rank = 5 if "5" in name else 3

    def call(*lists):
        shape, count, start, step = (values[:rank] for values in lists)
        before = sample(shape, name)
        after = before.copy()
        after[box(start, count, step if rank == 5 else (1, 1, 1))] = 2 - 3j if "carr" in name else 2
        steps = [step] if rank == 5 else []
        return Call(Output(after, before=before), 2.0, -3.0, shape, count, start, *steps)

    good = call((4, 5, 2, 1, 3), (2, 3, 1, 1, 2), (1, 2, 1, 0, 2), (2, -1, 1, 1, -2))
    yield good
    yield good.refused("leave dst", dst_start=(3, 2, 1, 0, 2)[:rank])
    yield good.refused("leave dst", count=(2, 3, 2, 1, 2)[:rank])
    yield call((131, 9, 3, 2, 1), (127, 7, 3, 2, 1), (3, 1, 0, 0, 0), (1, 0, 1, 1, 1))
    yield call((4, 5, 2, 1, 3), (2, 0, 1, 1, 2), (0,) * 5, (1,) * 5)


@calls_of("arr_{3,5}drepcpy_arr", "carr_{3,5}drepcpy_carr")
def repeat(name):
    rank = 5 if "5" in name else 3

    def call(src_shape, dst_shape):
        src_shape, dst_shape = padded(src_shape)[:rank], padded(dst_shape)[:rank]
        src = sample(src_shape, name)
        places = np.ix_(*(np.arange(n) % m for n, m in zip(dst_shape, src_shape, strict=True)))
        return Call(src, Output(src[places]), src_shape, dst_shape)

    good = call((2, 3), (5, 4, 2))
    yield good
    yield good.refused("src is empty", src_shape=padded((2, 0))[:rank])
    yield call((7, 1, 5, 2, 3), (33, 4, 3, 5, 4))
    yield call((9, 4, 2), (5, 3, 1))
    yield call((1,), (13, 3, 2))
    yield call((3, 2), (4, 0))
    yield call((0,), (0,))


@calls_of("{arr,carr}_diag_{set,get}")
def diagonal(name):
    def call(vec_shape, mat_shape, vec_start, count, mat_start):
        vec, mat = sample(vec_shape, name), sample(mat_shape, name)
        chosen = box(vec_start, count, (1, 1, 1))
        linear = np.arange(vec.size).reshape(vec_shape, order="F")[chosen]
        partners = linear + mat_start[0], linear + mat_start[1]
        if "set" in name:
            before, mat[partners] = mat.copy(), vec[chosen]
            mat = Output(mat, before=before)
        else:
            before, vec[chosen] = vec.copy(), mat[partners]
            vec = Output(vec, before=before)
        return Call(vec, mat, vec_shape, (*mat_shape, HUGE), vec_start, count, (*mat_start, -HUGE))

    good = call((4, 1, 1), (5, 6), (0, 0, 0), (4, 1, 1), (0, 2))
    yield good
    for mat_start in (2, 0), (0, 3), (-1, 0), (2**63 - 1, 0), (0, -(2**63)):
        yield good.refused("leave mat", mat_start=(*mat_start, 0))
    yield good.refused("leave vec", vec_start=(1, 0, 0))
    yield call((1, 37, 1), (41, 37), (0, 0, 0), (1, 37, 1), (4, 0))
    yield call((4, 3, 3), (31, 40), (1, 1, 1), (2, 2, 2), (-17, 3))
    yield call((4, 1, 1), (2, 2), (0, 0, 0), (0, 1, 1), (0, 0))
    if name == "arr_diag_set":
        mat = Output([0, 0, 0, 7, 0, 0, 0, 8, 0], before=np.zeros(9))
        yield Call(np.float32([7, 8]), mat, (2, 1, 1), (3, 3, 1), (0, 0, 0), (2, 1, 1), (0, 1, 0))
