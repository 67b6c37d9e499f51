"""Solutions, inverses and determinants."""

import numpy as np
import pytest
from harness import expect, fails, lua, wide
from matrices import FACTOR_TYPES, SQUARES, close, conditioned
from samples import layouts, real_type, sample

# Its pivots are powers of two, so that any elimination meets an exact 0.
SINGULAR = np.array([[1.0, 2, 4], [2, 4, 8], [1, 0, 1]])


@pytest.mark.parametrize("dtype", FACTOR_TYPES)
@pytest.mark.parametrize("shape", SQUARES)
def test_values(shape, dtype):
    a, b = conditioned(shape, dtype), sample((*shape[:-1], 3), dtype)
    close(lua("a:solve(b)", a=a, b=b), np.linalg.solve(wide(a), wide(b)), dtype)
    close(lua("a:inverse()", a=a), np.linalg.inv(wide(a)), dtype)
    expect(lua("a:det()", a=a), np.linalg.det(wide(a)), dtype, ulps=400)
    sign, logarithm = lua("a:slogdet()", a=a)
    expected = np.linalg.slogdet(wide(a))
    close(sign, expected.sign, dtype)
    expect(logarithm, expected.logabsdet, real_type(dtype), ulps=200, scale=1)


@pytest.mark.parametrize(
    ("left", "right"),
    [((4, 4), (5, 4, 2)), ((5, 4, 4), (4, 2)), ((2, 1, 4, 4), (3, 4, 1)), ((1, 1, 4, 4), (4, 3))],
)
def test_batches_broadcast(left, right):
    a, b = conditioned(left), sample(right)
    close(lua("a:solve(b)", a=a, b=b), np.linalg.solve(a, b))


def test_right_sides_may_be_vectors():
    a, b = conditioned((3, 4, 4)), sample((3, 4))
    close(lua("a:solve(b)", a=a, b=b), np.linalg.solve(a, b[..., None])[..., 0])
    close(lua("a:solve(b)", a=a, b=b[0]), np.linalg.solve(a, b[0]))
    close(lua("a:solve(b)", a=a[0], b=b[0]), np.linalg.solve(a[0], b[0]))


def test_any_layout_is_read_and_left_alone():
    x = conditioned((2, 4, 4))
    for a in layouts(x):
        inverse, after = lua("a:inv(), a", a=a)
        close(inverse, np.linalg.inv(x))
        expect(after, x)


def test_other_types():
    x = np.array([[4, 1], [2, 3]])
    close(lua("x:inverse()", x=x), np.linalg.inv(x))
    close(lua("x:det()", x=np.eye(2, dtype=bool)), 1.0)
    close(lua("x:inverse()", x=x.astype("float16")), np.linalg.inv(x), "float16", ulps=1)
    b = sample(2, "complex128")
    close(lua("a:solve(b)", a=x.astype("float32"), b=b), np.linalg.solve(x, b))


def test_a_large_inverse():
    a = (sample((700, 700)) + 200 * np.eye(700))[::-1]
    close(lua("a:inverse()", a=a), np.linalg.inv(a), ulps=2000)


def test_more_matrices_than_one_call_of_a_library_takes():
    a = sample((70001, 2, 2), low=-1, high=1) + 3 * np.eye(2)
    close(lua("a:inverse()", a=a), np.linalg.inv(a))


def test_a_badly_conditioned_system_has_a_small_residual():
    a = conditioned((30, 30), condition=1e13)
    b = a @ sample(30)
    close(a @ lua("a:solve(b)", a=a, b=b), b)


def test_zero_leading_entries_are_pivoted():
    x = np.eye(4)[[2, 0, 3, 1]]
    expect(lua("x:inverse()", x=x), x.T)
    expect(lua("x:det()", x=x), np.linalg.det(x))


@pytest.mark.parametrize("dtype", FACTOR_TYPES)
def test_hundreds_of_right_sides(dtype):
    # Shuffled rows of a heavy diagonal make nearly every step a swap.
    rows = np.random.default_rng(1).permutation(515)
    a = (sample((2, 515, 515), dtype, -1, 1) + 100 * np.eye(515, dtype=dtype))[:, rows]
    b = sample((2, 515, 530), dtype)
    close(lua("a:solve(b)", a=a, b=b), np.linalg.solve(wide(a), wide(b)), dtype)
    close(lua("a:inverse()", a=a[0]), np.linalg.inv(wide(a[0])), dtype)


def test_logarithms_of_determinants():
    huge = 1e200 * np.eye(5)
    expect(lua("x:logdet()", x=huge), 5 * np.log(1e200), ulps=4)
    x = np.stack([np.diag([2.0, 3, 1]), np.diag([-2.0, 3, 1]), SINGULAR])
    expect(lua("x:logdet()", x=x), [np.log(6), np.nan, -np.inf], ulps=4)
    sign, logarithm = lua("x:slogdet()", x=x)
    expect(sign, [1.0, -1, 0])
    expect(logarithm, [np.log(6), np.log(6), -np.inf], ulps=4)
    expect(lua("x:det()", x=x), [6.0, -6, 0])
    z = conditioned((3, 3), "complex128")
    close(lua("x:logdet()", x=z), np.log(np.linalg.det(z)))


def test_nan_stays_in_its_matrix():
    x = conditioned((3, 3, 3))
    expected = np.linalg.det(x)
    x[1, 0, 0] = expected[1] = np.nan
    expect(lua("x:det()", x=x), expected, ulps=100)


def test_empty_matrices_and_batches():
    for shape in [(0, 0), (3, 0, 0), (0, 3, 3)]:
        x = np.ones(shape)
        expect(lua("x:inverse()", x=x), x)
        expect(lua("x:solve(x)", x=x), x)
        expect(lua("x:det()", x=x), np.ones(shape[:-2]))
    expect(lua("a:solve(b)", a=np.eye(3), b=np.ones((3, 0))), np.ones((3, 0)))


def test_a_singular_matrix_is_named():
    fails("x:inverse()", "inverse", "the matrix is singular", x=SINGULAR)
    fails("x:inverse()", "singular", x=np.zeros((600, 600)))
    x = conditioned((2, 4, 3, 3))
    x[1, 2] = x[1, 3] = SINGULAR
    fails("x:inverse()", "matrix (2, 3) of the batch is singular", x=x)
    fails("x:solve(b)", "matrix (2, 3) of the batch is singular", x=x, b=np.ones(3))


def test_bad_shapes():
    fails("x:inverse()", "square", "(2, 3)", x=np.ones((2, 3)))
    fails("x:det()", "2 axes", x=np.ones(3))
    fails("a:solve(b)", "(3, 3)", "(4)", a=np.eye(3), b=np.ones(4))
    fails("a:solve(b)", "broadcast", a=np.ones((2, 3, 3)), b=np.ones((4, 3, 1)))
    fails("cv.ones{1, 1}:expand{50000, 50000}:inverse()", "2^31")


def test_the_batch_keeps_its_names():
    named, x = 'x:rename("n", "i", "j")', conditioned((2, 3, 3))
    assert lua(named + ":inverse():names()", x=x) == ["n", "", ""]
    assert lua(named + ":det():names()", x=x) == ["n"]
