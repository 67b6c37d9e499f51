"""Products of vectors and matrices."""

import numpy as np
import pytest
from harness import expect, fails, lua, wide
from samples import COMPLEX, FLOATS, INTEGERS, NUMBERS, layouts, sample

SHAPES = [
    ((5, 7), (7, 3)),
    ((7,), (7, 3)),
    ((5, 7), (7,)),
    ((7,), (7,)),
    ((1, 7), (7, 1)),
    ((5, 1), (1, 3)),
    ((4, 5, 7), (4, 7, 3)),
    ((4, 5, 7), (7, 3)),
    ((5, 7), (4, 7, 3)),
    ((2, 1, 5, 7), (3, 7, 2)),
    ((7,), (2, 3, 7, 2)),
    ((2, 3, 5, 7), (7,)),
    ((0, 7), (7, 3)),
    ((5, 0), (0, 3)),
    ((0,), (0,)),
    ((0, 5, 7), (7, 3)),
]


def check(name, a, b, reference=np.matmul):
    result = lua(f"a:{name}(b)", a=a, b=b)
    if a.dtype.name in INTEGERS:
        expect(result, reference(a, b))
    else:
        scale = reference(abs(wide(a)), abs(wide(b)))
        expect(
            result,
            reference(wide(a), wide(b)),
            a.dtype,
            ulps=min(a.itemsize**2 / 4, 8),
            scale=scale,
        )


@pytest.mark.parametrize("dtype", ["int32", "float16", "float32", "float64", "complex64"])
@pytest.mark.parametrize(("left", "right"), SHAPES, ids=str)
def test_matmul_shapes(left, right, dtype):
    check("matmul", sample(left, dtype), sample(right, dtype, seed=1))


@pytest.mark.parametrize("dtype", NUMBERS)
def test_every_type(dtype):
    high = np.iinfo(dtype).max if dtype in INTEGERS else 4
    a, b = sample((67, 130), dtype, -high, high), sample((130, 45), dtype, -high, high, seed=1)
    check("mm", a, b)
    check("mv", a, b[:, 0])
    check("dot", a[0], b[:, 1])
    check("vdot", a[0], b[:, 1], np.vdot)


@pytest.mark.parametrize("dtype", ["int64", "bfloat16", "float32", "complex128"])
@pytest.mark.parametrize("batch", [(), (3,)])
def test_every_pair_of_layouts(batch, dtype):
    a, b = sample((*batch, 9, 14), dtype), sample((*batch, 14, 6), dtype, seed=1)
    for left in [*layouts(a), a.mT.copy().mT, np.broadcast_to(a[..., :1, :], a.shape)]:
        for right in [*layouts(b), b.mT.copy().mT, np.broadcast_to(b[..., :1], b.shape)]:
            check("matmul", left, right)


@pytest.mark.parametrize("dtype", ["float32", *COMPLEX])
def test_vectors_of_every_layout(dtype):
    a, v = sample((9, 14), dtype), sample(14, dtype, seed=1)
    for vector in [*layouts(v), np.broadcast_to(v[:1], 14)]:
        check("mv", a, vector)
        check("matmul", vector, a.T)
        check("vdot", vector, a[0], np.vdot)


@pytest.mark.parametrize("dtype", ["float32", "float64", "complex64"])
def test_a_unit_stride_and_a_leading_dimension_need_no_copy(dtype):
    code = """local function work() local c = cv.counters(); return c.launches + c.copies end
        local before = work()
        a:matmul(b):eval()
        return work() - before"""
    x = sample((40, 40), dtype)
    views = [x[:30, :30], x[3:33, 5:35].T, x[1:31, 1:31]]
    assert [lua(code, a=a, b=b) for a in views for b in views] == [1] * 9


def test_float32_keeps_all_of_its_digits():
    a = sample((256, 256), "float32")
    expect(lua('a:mm(cv.eye(256, "float32"))', a=a), a)


@pytest.mark.parametrize("dtype", FLOATS[:2])
def test_16_bit_products_accumulate_in_a_wider_type(dtype):
    a = np.ones((8, 8192), dtype)
    expect(lua("a:mm(a:t())", a=a), np.full((8, 8), 8192), dtype)


def test_types_promote_and_inputs_may_be_pending():
    a, b = sample((3, 4), "int16"), sample((4, 2), "float32")
    expect(lua("(a + 1):mm(b * 2)", a=a, b=b), (a + 1) @ wide(b * 2), "float32", ulps=4, scale=99)


def test_nan_and_infinity_reach_only_their_rows():
    a, b = np.ones((3, 3)), np.array([[1.0, 0], [1, 1], [1, 1]])
    a[0, 0], a[1, 1] = np.inf, np.nan
    expect(lua("a:mm(b)", a=a, b=b), [[np.inf, np.nan], [np.nan, np.nan], [3, 2]])


@pytest.mark.parametrize("dtype", ["int8", "float32", "complex128"])
def test_outer_and_kron(dtype):
    check("outer", sample(5, dtype), sample(3, dtype)[::-1], np.outer)
    for left, right in [((2, 3), (4, 2)), ((3,), (2, 2, 2)), ((), (3,)), ((0, 2), (2, 2))]:
        check("kron", sample(left, dtype), sample(right, dtype, seed=1).T, np.kron)


def test_errors_name_the_cause():
    m, v = np.ones((2, 3)), np.ones(3)
    fails("m:matmul(m)", "matmul", "(2, 3)", m=m)
    fails("a:matmul(b)", "matmul", a=np.ones((2, 3, 3)), b=np.ones((4, 3, 3)))
    fails("m:matmul(m:sum())", "matmul", m=m)
    for call in ("m:mm(v)", "m:mv(m:t())", "m:dot(v)", "m:vdot(v)", "m:outer(v)"):
        fails(call, call[2 : call.index("(")], m=m, v=v)
    fails("v:dot(w)", "dot", "(3)", "(1)", v=v, w=np.ones(1))
