"""Views and rearranging copies, against NumPy."""

import numpy as np
import pytest
from harness import expect, fails, lua
from samples import SIZES, layouts, numbered


def diag_embed(x, offset=0, axes=(-2, -1)):
    side = x.shape[-1] + abs(offset)
    result, steps = np.zeros((*x.shape[:-1], side, side), x.dtype), np.arange(x.shape[-1])
    result[..., steps + max(-offset, 0), steps + max(offset, 0)] = x
    return np.moveaxis(result, (-2, -1), axes)


# A call in Lua and in NumPy, for x of shape (2, 3, 4).
VIEWS = {
    "x:permute(3, 1, 2)": "x.transpose(2, 0, 1)",
    "x:transpose(1, -1)": "x.swapaxes(0, -1)",
    "x:swapaxes(2, 2)": "x",
    "x:movedim(1, 3)": "np.moveaxis(x, 0, 2)",
    "x:movedim(-1, 1)": "np.moveaxis(x, -1, 0)",
    "x:T()": "x.T",
    "x:mT()": "x.mT",
    "x:mH()": "x.mT.conj()",
    "x:adjoint()": "x.mT.conj()",
    "x[1]:t()": "x[0].T",
    "x[1]:H()": "x[0].T.conj()",
    "x:unsqueeze(1)": "x[None]",
    "x:unsqueeze(4)": "x[..., None]",
    "x:unsqueeze(-2)": "x[:, :, None]",
    "x:narrow(2, 2, 1):unsqueeze(1):squeeze()": "x[:, 1]",
    "x:narrow(2, 2, 1):unsqueeze(1):squeeze{2, 3}": "x[None, :, 1]",
    "x:narrow(3, -3, 2)": "x[..., 1:3]",
    'x:narrow(3, cv.array(2, "int64"), 3)': "x[..., 1:4]",
    "x:select(2, 3)": "x[:, 2]",
    "x:select(-1, -4)": "x[..., 0]",
    "x:diagonal()": "x.diagonal()",
    "x:diagonal(1, 2, 3)": "x.diagonal(1, 1, 2)",
    "x:diagonal(-1, 3, 1)": "x.diagonal(-1, 2, 0)",
    "x:unflatten(3, {2, -1})": "x.reshape(2, 3, 2, 2)",
    "x:reshape(2, 1, 3, 2, 2)": "x.reshape(2, 1, 3, 2, 2)",
    "x:split(3, 3)[2]": "x[..., 3:]",
    "x:split({1, 0, 2}, 2)[3]": "x[:, 1:]",
    "x:chunk(2, 2)[1]": "x[:, :2]",
    "x:unbind(3)[4]": "x[..., 3]",
}
OTHERS = {
    "x:reshape(4, -1)": "x.reshape(4, -1)",
    "x:reshape_as(x:T())": "x.reshape(4, 3, 2)",
    'x:reshape({6, 4}, "column_major")': "x.reshape((6, 4), order='F')",
    "x:ravel()": "x.ravel()",
    "x:flatten()": "x.ravel()",
    "x:flatten(2)": "x.reshape(len(x), x.shape[1] * x.shape[2])",
    "x:flatten(1, -2)": "x.reshape(6, 4)",
    "x:unsqueeze(2):expand{3, -1, 2, 3, -1}": "np.broadcast_to(x[:, None], (3, 2, 2, 3, 4))",
    "x[1][2]:expand_as(x)": "np.broadcast_to(x[0, 1], x.shape)",
    "x[1]:broadcast_to{0, 3, 4}": "np.broadcast_to(x[0], (0, 3, 4))",
    "x:diagonal(7)": "x.diagonal(7)",
    "x:narrow(2, 4, 0)": "x[:, 3:]",
}
COPIES = {
    "x:clone()": "x",
    "x:narrow_copy(2, 2, 2)": "x[:, 1:]",
    "cv.cat{x}": "x",
    "cv.cat({x, x:narrow(2, 1, 0), x:narrow(2, 2, 2)}, 2)": "np.concatenate([x, x[:, 1:]], 1)",
    "cv.concat({x, x + x}, -1)": "np.concatenate([x, x + x], -1)",
    "cv.stack{x, x + x}": "np.stack([x, x + x])",
    "cv.stack({x, x + x, x}, 4)": "np.stack([x, x + x, x], 3)",
    "x:flip()": "np.flip(x)",
    "x:flip{1, -1}": "np.flip(x, (0, -1))",
    "x:roll(5)": "np.roll(x, 5)",
    "x:roll(0, 1)": "x",
    "x:roll({-1, 9}, {2, 3})": "np.roll(x, (-1, 9), (1, 2))",
    "x:pad({1, 2, 0, 1}, {value = 7})": "np.pad(x, [(0, 0), (0, 1), (1, 2)], constant_values=7)",
    "x:pad{-1, 2, 1, -2}": "np.pad(x[:, :-2, 1:], [(0, 0), (1, 0), (0, 2)])",
    "x:rep(2, 1, 3)": "np.tile(x, (2, 1, 3))",
    'x["repeat"](x, {2, 1, 0, 1})': "np.tile(x, (2, 1, 0, 1))",
    "x:tile{2}": "np.tile(x, 2)",
    "x:repeat_interleave(2)": "x.repeat(2)",
    "x:repeat_interleave(3, 2)": "x.repeat(3, 1)",
    "x:tril()": "np.tril(x)",
    "x:tril(-1)": "np.tril(x, -1)",
    "x:triu(2)": "np.triu(x, 2)",
    "x:triu(-9)": "np.triu(x, -9)",
    "x:diag_embed()": "diag_embed(x)",
    "x:diag_embed(-1, 3, 1)": "diag_embed(x, -1, (2, 0))",
    "x[1]:diagflat(2)": "np.diagflat(x[0], 2)",
}
CALLS = VIEWS | OTHERS | COPIES


def reference(code, x):
    return eval(CALLS[code], {"x": x, "np": np, "diag_embed": diag_embed})


@pytest.mark.parametrize("code", CALLS)
def test_values_from_every_layout(code):
    x = numbered((2, 3, 4), "float32")
    for view in layouts(x):
        expect(lua(code, x=view), reference(code, x))
    expect(lua(f"x = x + 1; return {code}", x=x), reference(code, x + 1))


@pytest.mark.parametrize("dtype", ["bool", *SIZES])
def test_copies_of_every_size_of_element(dtype):
    x = numbered((2, 3, 4), dtype)
    for code in [*COPIES, "x:mH()", "x[1]:H()"]:
        expect(lua(code, x=x), reference(code, x))


@pytest.mark.parametrize("code", VIEWS | COPIES)
def test_a_write_goes_through_views_and_not_through_copies(code):
    x = numbered((2, 3, 4), "float32")
    result = lua(f"local y = {code}; y:fill_(-1); return x", x=x)
    expect(result, np.where(np.isin(x, reference(code, x)) & (code in VIEWS), np.float32(-1), x))


@pytest.mark.parametrize("shape", [(0, 3, 4), (2, 3, 0)])
def test_empty_arrays(shape):
    x = numbered(shape)
    for code in ("x:flip()", "x:roll(5)", "x:rep(2, 1, 3)", "x:tril()", "cv.stack{x, x + x}"):
        expect(lua(code, x=x), reference(code, x))
    for code in ("x:flatten(2)", "x:diagonal()", "x:diag_embed()", "x:repeat_interleave(3, 2)"):
        expect(lua(code, x=x), reference(code, x))


def test_0d_arrays():
    x = np.array(5.0)
    for code in (
        "x:flatten()",
        "x:ravel()",
        "x:flip()",
        "x:roll(5)",
        "x:unsqueeze(1)",
        "x:tile{2}",
    ):
        expect(lua(code, x=x), reference(code, x))
    expect(lua("cv.stack{x, x + x}", x=x), [5.0, 10.0])
    expect(lua("x:reshape{1, 1}:reshape{}", x=x), x)


def test_reshape_is_a_view_exactly_where_numpy_makes_one():
    for x in [*layouts(numbered((4, 6))), numbered((8, 6))[::2], numbered((4, 1, 6))[:, ::-1]]:
        for shape in [(24,), (2, 2, 6), (4, 3, 2), (6, 4), (1, 4, 1, 6), (8, 3)]:
            for order, letter in [("row_major", "C"), ("column_major", "F")]:
                code = "local y = x:reshape(s, o); return y, y:shares_storage(x)"
                result, shared = lua(code, x=x, s=shape, o=order)
                expect(result, x.reshape(shape, order=letter))
                assert shared == np.shares_memory(x, x.reshape(shape, order=letter))


@pytest.mark.parametrize("mode", ["edge", "reflect", "wrap"])
def test_padding_modes(mode):
    for dtype in ("uint8", "float64"):
        x = numbered((3, 4, 5), dtype)
        for widths in ([2, 3], [0, 4, 3, 1], [1, 1, 1, 1, 2, 2]):
            pairs = [(0, 0)] * (3 - len(widths) // 2) + np.reshape(widths, (-1, 2))[::-1].tolist()
            expect(lua("x:pad(w, m)", x=x, w=widths, m=mode), np.pad(x, pairs, mode))


def test_large_rolls():
    x = numbered((40, 50, 64), "float32")
    for shifts in [(7, 10, 31), (0, 0, 4), (-1, 0, 0)]:
        expect(lua("x:roll(s, {1, 2, 3})", x=x, s=shifts), np.roll(x, shifts, (0, 1, 2)))


def test_cat_promotes_and_takes_many_arrays():
    a, b = numbered(3, "int8"), numbered(2, "float32")
    expect(lua("cv.cat{a, b}", a=a, b=b), np.concatenate([a, b]), "float32")
    arrays = [numbered((2, i % 4)) + i for i in range(100)]
    expect(lua("cv.cat(list, 2)", list=arrays), np.concatenate(arrays, 1))


def test_repeat_interleave_with_an_array_of_counts():
    x = numbered((3, 4))
    for counts in (np.array([2, 0, 3, 1]), np.zeros(4, "int32"), np.array([2])):
        expect(lua("x:repeat_interleave(n, 2)", x=x, n=counts), np.repeat(x, counts, 1))
    fails("x:repeat_interleave(n, 1)", "repeat_interleave", x=x, n=np.array([1, -1, 1]))
    fails("x:repeat_interleave(n, 1)", "repeat_interleave", "2", "3", x=x, n=np.array([1, 1]))


@pytest.mark.parametrize("wrap", [False, True])
@pytest.mark.parametrize("shape", [(3, 3), (2, 5), (8, 3), (7, 3), (3, 3, 3), (0, 2)])
def test_fill_diagonal(shape, wrap):
    expected = numbered(shape)
    np.fill_diagonal(expected, -1, wrap)
    for view in layouts(numbered(shape))[:3]:
        expect(lua("x:fill_diagonal_(-1, wrap)", x=view, wrap=wrap), expected)


def test_as_strided_stays_inside_the_storage():
    x = numbered(10)
    expect(lua("x:as_strided({2, 3}, {2, 1})", x=x[5:]), [[5.0, 6, 7], [7, 8, 9]])
    expect(lua("x:as_strided({2, 2}, {-4, 0}, 4)", x=x[5:]), [[4.0, 4], [0, 0]])
    for arguments in ("{11}, {1}", "{2}, {-1}", "{1}, {1}, 10", "{1}, {1}, -1", "{5}, {1 << 62}"):
        fails(f"x:as_strided({arguments})", "as_strided", x=x)


def test_resize_changes_one_handle():
    x = numbered(6)
    small, other = lua("local v = x[{{}}]; x:resize_{2, 2}:add_(10); return x, v", x=x)
    expect(small, [[10.0, 11], [12, 13]])
    expect(other, [10.0, 11, 12, 13, 4, 5])
    code = "local v = x[{{}}]; x:resize_{3, 4}:add_(10); return x:ravel()[{{1, 6}}], x:shape(), v"
    kept, shape, other = lua(code, x=x)
    expect(kept, x + 10)
    assert shape == [3, 4]
    expect(other, x)


ERRORS = {
    "reshape(5, 5)": ["(5, 5)"],
    "reshape(-1, -1)": ["-1"],
    "reshape(7, -1)": ["7"],
    "flatten(3, 1)": [],
    "unflatten(3, {3, -1})": ["3"],
    "expand{2, 5, 4}": ["(2, 3, 4)", "(2, 5, 4)"],
    "expand{3, 4}": ["(2, 3, 4)"],
    "permute(1, 1, 2)": ["axis"],
    "permute(1, 2)": ["2", "3"],
    "transpose(1, 4)": ["axis 4"],
    "unsqueeze(5)": ["axis 5"],
    "narrow(2, 3, 2)": ["3"],
    "narrow(2, 1, -1)": ["-1"],
    "select(2, 4)": ["4", "3"],
    "select(2, 0)": ["0"],
    "diagonal(0, 2, 2)": [],
    "split({1, 1}, 2)": ["3"],
    "roll({1, 2}, {1})": [],
    "pad{1}": [],
    "pad{-3, -3}": [],
    "rep(1, -1, 1)": ["-1"],
    "fill_diagonal_(1)": ["(2, 3, 4)"],
}


@pytest.mark.parametrize("call", ERRORS)
def test_errors_name_the_cause(call):
    fails(f"x:{call}", *ERRORS[call], x=numbered((2, 3, 4)))


def test_arrays_that_do_not_join():
    a, b = np.ones((2, 3)), np.ones((2, 4))
    fails("cv.cat{a, b}", "cat", "(2, 3)", "(2, 4)", a=a, b=b)
    fails("cv.stack{a, b}", "stack", "(2, 3)", "(2, 4)", a=a, b=b)
    fails("cv.cat{}", "cat")
    fails("x:unsqueeze(1)", "32", x=np.ones([1] * 32))
