"""The rule of every operation, against PyTorch's."""

import cudavec as cv
import numpy as np
import pytest
import torch
import torch.nn.functional as F
from cudavec._binding import C
from reference import compare, complex_normal, normal

INF, NAN = float("inf"), float("nan")
A, B, V, Z = normal(3, 4), normal(3, 4, seed=1), normal(4), complex_normal(3, 4)
CUBE, SQUARES, COMPLEX_SQUARES = normal(2, 3, 4), normal(2, 4, 4), complex_normal(2, 4, 4)
UNIT = 1 / (1 + np.exp(-A))
TIES = np.array([[1.0, 3, 3, 0], [0, 0, 2, -2], [0, 0, 0, 0]])
CORNERS = np.array([0.0, 1, -1, 0.5, 2, INF, -INF, NAN])
HOLOMORPHIC = """neg positive square reciprocal sqrt rsqrt exp exp2 expm1 log log2 log10 log1p sin
cos tan asin acos atan sinh cosh tanh asinh acosh atanh sinc sigmoid abs angle real imag conj
sign""".split()
REAL = "erf erfc lgamma rad2deg deg2rad floor ceil trunc round frac relu softsign gelu".split()
OTHER_NAMES = {"sign": torch.sgn, "softsign": F.softsign, "gelu": F.gelu}


def theirs(name):
    return OTHER_NAMES.get(name) or getattr(torch, name)


@pytest.mark.parametrize("name", HOLOMORPHIC + REAL)
def test_unary(name):
    ours = getattr(C, name)
    if name in HOLOMORPHIC:
        compare(ours, theirs(name), Z)
    if name != "imag":
        compare(ours, theirs(name), UNIT + (name == "acosh"), strided=True, tolerance=1e-8)
        compare(ours, theirs(name), np.zeros((0, 3)))
    if name in "abs relu sqrt log exp tanh sigmoid asin atanh square reciprocal sign".split():
        compare(ours, theirs(name), CORNERS[: 7 if name in ("abs", "sign") else 8], twice=False)


BINARY = """add sub mul div pow remainder fmod maximum minimum fmax fmin atan2 hypot copysign xlogy
logaddexp logaddexp2 complex""".split()


@pytest.mark.parametrize("name", BINARY)
def test_binary(name):
    ours, other = getattr(C, name), getattr(torch, name)
    compare(ours, other, UNIT, UNIT[0] + 0.3)
    compare(ours, other, UNIT[:, :1], UNIT[:1] * 0.7, strided=True)
    compare(ours, other, np.zeros((0, 4)), UNIT[0])
    compare(lambda x: ours(x, 1.5), lambda x: other(x, torch.tensor(1.5).double()), UNIT)
    if name in BINARY[:5]:
        compare(ours, other, Z, UNIT[0])
        compare(ours, other, UNIT, Z[0])
    if name in "pow maximum minimum fmax fmin xlogy".split():
        corners = np.array([0.0, 1, 2, 0.5] + [NAN] * name.startswith("f"))
        compare(ours, other, *np.meshgrid(corners, corners), twice=False)


def written(x, y, copy):
    x = copy(x)
    row = x[1]
    x[:, 1:3] = y[:, :2] * x[:, :2]
    x *= x
    x[0] = 5
    x[2, ::2] += row[:2]
    return x * 1, row * 1


def into_untraced(x, zeros):
    buffer = zeros((5, 4))
    view = buffer[1:]
    for i in range(3):
        buffer[i + 1] = x[i] * (buffer[i] + 1)
    return view * 2


def assigned(x, y, index):
    x = x * 1
    x[index] = y
    return x


def added_at(x, y, positions):
    x = x * 1
    cv.add_at(x, positions, y)
    return x


def hermitian(x):
    return x @ (x.mT.conj() if isinstance(x, torch.Tensor) else cv.conj(x.mT))


def case(name, ours, other, *values, **options):
    return pytest.param(ours, other or ours, values, options, id=name)


PICKS = np.array([2, 0, 2, 2])
MASK = A > 0
TL = torch.linalg
L = cv.linalg
CASES = [
    case("identity", lambda x: x, None, A),
    case("unused", lambda x, y: x * 2, None, A, B),
    case("gelu_tanh", cv.gelu_tanh, lambda x: F.gelu(x, approximate="tanh"), A),
    case("lgamma", cv.lgamma, torch.lgamma, np.array([-2.3, -0.5, 1e-3, 30.0]), tolerance=1e-8),
    case(
        "mvlgamma", lambda x: cv.mvlgamma(x, 3), lambda x: x.mvlgamma(3), UNIT + 1, tolerance=1e-8
    ),
    case("powers", lambda x: [x**2, x**3, x**0.5, x**-1, x**0, 2**x], None, UNIT),
    case("zero_powers", lambda x: [x**0, x**1, x**2], None, np.zeros(2), twice=False),
    case("fma", cv.fma, lambda a, b, c: a * b + c, A, V, Z),
    case("ldexp", cv.ldexp, lambda a, b: a * 2**b, A, B),
    case("lerp", cv.lerp, torch.lerp, A, B, V),
    case("where", cv.where, torch.where, MASK, A, V),
    case("clamp", lambda x: cv.clip(x, 0, 2), lambda x: x.clamp(0, 2), TIES),
    case("clamp_low", lambda x: cv.clip(x, 0), lambda x: x.clamp(0), TIES),
    case("clamp_arrays", C.clamp, torch.clamp, A, B, V),
    case("nan_to_num", cv.nan_to_num, torch.nan_to_num, CORNERS, twice=False),
    case("prelu", cv.prelu, F.prelu, CUBE, V[:3]),
    case("hardshrink", cv.hardshrink, F.hardshrink, A),
    case("casts", lambda x: cv.astype(x, cv.complex128) * 1j, lambda x: x.cdouble() * 1j, A),
    # Views and copies
    case("slices", lambda x: [x[1], x[:, 1:], x[..., ::3], x[0, 1, 2], x[:, ::2, 1:3]], None, CUBE),
    case("odd_steps", lambda x: [x[:, ::2], x[1:, 1::2]], None, normal(3, 5)),
    case("reversed", lambda x: x[::-1, 3:0:-2], lambda x: x.flip(0)[:, [3, 1]], A),
    case("turned", lambda x: cv.exp(x.mT).mT[1:] * x[1:], lambda x: x.exp()[1:] * x[1:], A),
    case("reshape", lambda x: cv.reshape(x.mT, (6, 4))[1:], lambda x: x.mT.reshape(6, 4)[1:], CUBE),
    case("columns", lambda x: C.clone(x, "column_major")[1:, 1], lambda x: x[1:, 1], A),
    case(
        "expand",
        lambda x: cv.broadcast_to(x[:, :1], (2, 3, 5)),
        lambda x: x[:, :1].expand(2, 3, 5),
        A,
    ),
    case("diagonal", lambda x: C.diagonal(x, 1, 1, 2), lambda x: x.diagonal(1, 1, 2), CUBE),
    case(
        "overlap",
        lambda x: C.as_strided(x, (3, 4), (2, 1), 1),
        lambda x: x.as_strided((3, 4), (2, 1), 1),
        A,
    ),
    case("split", lambda x: C.split(x, (1, 3), 1), lambda x: x.split((1, 3), 1), A),
    case(
        "cat", lambda x, y: cv.concat([x, y, x], axis=1), lambda x, y: torch.cat([x, y, x], 1), A, Z
    ),
    case(
        "stack_many",
        lambda x: cv.stack([x * i for i in range(40)]),
        lambda x: torch.stack([x * i for i in range(40)]),
        V,
    ),
    case("roll", lambda x: cv.roll(x, (1, -2), axis=(0, 1)), lambda x: x.roll((1, -2), (0, 1)), A),
    case("flip", cv.flip, lambda x: x.flip(0, 1), A),
    case("tile", lambda x: cv.tile(x, (2, 3)), lambda x: x.repeat(2, 3), A),
    case(
        "repeat",
        lambda x, n: cv.repeat(x, n, axis=1),
        lambda x, n: x.repeat_interleave(n, 1),
        A,
        PICKS,
    ),
    case("triangles", lambda x: [cv.tril(x), cv.triu(x, k=1)], lambda x: [x.tril(), x.triu(1)], A),
    case("diag_embed", cv.diag_embed, torch.diag_embed, A),
    *[
        case(
            f"pad_{ours}",
            lambda x, m=ours: C.pad(x, (2, 1, 1, 0), m, None),
            lambda x, m=other: F.pad(x, (2, 1, 1, 0), m),
            CUBE,
        )
        for ours, other in zip(
            ["constant", "edge", "reflect", "wrap"],
            ["constant", "replicate", "reflect", "circular"],
            strict=True,
        )
    ],
    case(
        "pad_value",
        lambda x, v: C.pad(x, (-1, 2), "constant", v),
        lambda x, v: F.pad(x - v, (-1, 2)) + v,
        A,
        normal(),
    ),
    # Indexing and writes
    case("index", lambda x, p: [x[p], x[:, p], x.mT[p, p]], None, A, PICKS),
    case("mask", lambda x, m: [x[m], x[m[:, 0]]], None, A, MASK),
    case(
        "gather",
        lambda x, p: cv.take_along_axis(x, p[None], axis=0),
        lambda x, p: x.gather(0, p[None]),
        A,
        PICKS,
    ),
    case("writes", lambda x, y: written(x, y, C.positive), lambda x, y: torch_written(x, y), A, B),
    case("buffer", lambda x: into_untraced(x, cv.zeros), lambda x: torch_buffer(x), A),
    case("put", assigned, None, A, V, np.array([2, 0])),
    case("put_mask", assigned, None, A, normal(int(MASK.sum())), MASK),
    case("fill_mask", assigned, None, A, normal(), MASK),
    case("add_at", added_at, lambda x, y, p: x.index_add(0, p, y), A, normal(4, 4), PICKS),
    # Reductions and scans
    *[
        case(
            f"{name}_{x.dtype}",
            lambda x, f=ours: [f(x), f(x, axis=1, keepdims=True)],
            lambda x, f=other: [f(x), f(x, 1, keepdim=True)],
            x,
        )
        for name, ours, other in [
            (it, getattr(cv, it), getattr(torch, it)) for it in ("sum", "mean", "prod")
        ]
        for x in [CUBE, Z]
    ],
    case("empty_sum", lambda x: cv.sum(x, axis=0), lambda x: x.sum(0), np.zeros((0, 3))),
    case("prod_zeros", lambda x: cv.prod(x, axis=1), lambda x: x.prod(1), TIES),
    case(
        "nan_sums",
        lambda x: [cv.nansum(x), cv.nanmean(x)],
        lambda x: [x.nansum(), x.nanmean()],
        np.array([1, NAN, 3]),
    ),
    case(
        "spread",
        lambda x: [cv.var(x, axis=0), cv.std(x, axis=1, correction=1)],
        lambda x: [x.var(0, correction=0), x.std(1)],
        Z,
    ),
    case(
        "no_spread",
        lambda x: cv.std(x, axis=1),
        lambda x: x.std(1, correction=0),
        TIES,
        twice=False,
    ),
    case(
        "tied_extremes",
        lambda x: [cv.max(x, axis=1), cv.min(x)],
        lambda x: [x.amax(1), x.amin()],
        TIES,
    ),
    case("first_extreme", lambda x: C.max(x, 1, False)[0], lambda x: x.max(1)[0], TIES),
    *[
        case(
            f"norm_{p}_{i}",
            lambda x, p=p: C.norm(x, 1, False, p),
            lambda x, p=p: TL.vector_norm(x, p, 1),
            x,
            twice=x is not TIES,
        )
        for p in [0, 0.5, 1, 2, 3, INF, -INF]
        for i, x in enumerate([A, Z, TIES])
    ],
    case("logsumexp", lambda x: cv.logsumexp(x, axis=(0, 2)), lambda x: x.logsumexp((0, 2)), CUBE),
    case(
        "softmax",
        lambda x: [cv.softmax(x, axis=0), cv.log_softmax(x)],
        lambda x: [x.softmax(0), x.log_softmax(-1)],
        A,
    ),
    *[
        case(
            f"scans_{i}",
            lambda x: [C.cumsum(x, 1, None), C.cumprod(x, 1, None)],
            lambda x: [x.cumsum(1), x.cumprod(1)],
            x,
            twice=x is not TIES,
        )
        for i, x in enumerate([A, Z, TIES])
    ],
    case("logcumsumexp", lambda x: C.logcumsumexp(x, 1), lambda x: x.logcumsumexp(1), A),
    case(
        "cummax",
        lambda x: [C.cummax(x, 1)[0], C.cummin(x, 0)[0]],
        lambda x: [x.cummax(1)[0], x.cummin(0)[0]],
        TIES,
    ),
    case("diff", lambda x: cv.diff(x, n=2), lambda x: x.diff(2), A),
    case("sort", lambda x: cv.sort(x, axis=0), lambda x: x.sort(dim=0, stable=True)[0], TIES),
    case("topk", lambda x: C.topk(x, 3, 1, True)[0], lambda x: x.topk(3)[0], normal(2, 3000)),
    case(
        "ranks",
        lambda x: [C.kthvalue(x, 2, 0, False)[0], C.median(x, None, False)[0]],
        lambda x: [x.kthvalue(2, 0)[0], x.median()],
        A,
    ),
    case("mode", lambda x: C.mode(x, 1, False)[0], lambda x: x.mode(1)[0], TIES[:2]),
    case("quantile", lambda x, q: cv.quantile(x, q, 1), lambda x, q: x.quantile(q, 1), A, UNIT[0]),
    case("cov", lambda x: [cv.cov(x), cv.corrcoef(x)], lambda x: [x.cov(), x.corrcoef()], A),
    case(
        "calculus",
        lambda x, t: [cv.gradient(x, t), cv.trapezoid(x, t)],
        lambda x, t: [torch.gradient(x, spacing=[t], dim=1)[0], torch.trapezoid(x, t)],
        A,
        np.cumsum(UNIT[0]),
    ),
    # Products
    *[
        case(f"matmul_{a}_{b}", lambda x, y: x @ y, None, make(*a), make(*b, seed=1))
        for a, b in [
            ((9,), (9,)),
            ((10, 9), (9,)),
            ((9,), (2, 9, 3)),
            ((2, 10, 9), (9, 11)),
            ((10, 9), (2, 9, 3)),
            ((2, 1, 3, 4), (3, 4, 2)),
            ((3, 0), (0, 2)),
        ]
        for make in [normal, complex_normal]
    ],
    case(
        "outer",
        lambda x, y: [L.outer(x, y), cv.kron(x, y), C.vdot(x, y)],
        lambda x, y: [x.outer(y), x.kron(y), x.vdot(y)],
        Z[0],
        Z[1],
    ),
    case("tensordot", lambda x, y: cv.tensordot(x, y), torch.tensordot, CUBE, A),
    case("cross", L.cross, TL.cross, A.T, B.T),
    case(
        "cdist",
        lambda x, y: [cv.cdist(x, y), cv.cdist(x, x)],
        lambda x, y: [torch.cdist(x, y), torch.cdist(x, x)],
        A,
        B,
        twice=False,
    ),
    case(
        "addmm",
        lambda x, a, b: cv.addmm(x, a, b, 0.5, 2),
        lambda x, a, b: x.addmm(a, b, beta=0.5, alpha=2),
        V[:3],
        A,
        B.T,
    ),
    case(
        "einsum",
        lambda *xs: cv.einsum("bij,bjj,ik->kb", *xs),
        lambda *xs: torch.einsum("bij,bjj,ik->kb", *xs),
        CUBE,
        SQUARES,
        A,
    ),
]
for make in [normal, complex_normal]:
    S, TALL, WIDE, kind = make(2, 4, 4), make(5, 3), make(2, 3, 5), make.__name__
    CASES += [
        case(f"solve_{kind}", L.solve, TL.solve, S, make(4, 2)),
        case(f"solve_large_{kind}", L.solve, TL.solve, make(9, 9), make(9)),
        case(f"inverse_{kind}", L.inv, TL.inv, S),
        case(f"det_{kind}", L.det, TL.det, S),
        case(f"slogdet_{kind}", L.slogdet, TL.slogdet, S),
        case(
            f"logdet_{kind}", lambda x: L.logdet(hermitian(x)), lambda x: hermitian(x).logdet(), S
        ),
        case(
            f"cholesky_{kind}",
            lambda x: [L.cholesky(hermitian(x), upper=u) for u in (False, True)],
            lambda x: [TL.cholesky(hermitian(x), upper=u) for u in (False, True)],
            S,
        ),
        case(
            f"eigvalsh_{kind}",
            lambda x: L.eigvalsh(hermitian(x)),
            lambda x: TL.eigvalsh(hermitian(x)),
            S[:, :3],
        ),
        case(
            f"eigh_{kind}",
            lambda x: abs(L.eigh(hermitian(x))[1]),
            lambda x: abs(TL.eigh(hermitian(x))[1]),
            S,
        ),
        case(
            f"eig_{kind}",
            lambda x: [cv.sum(L.eigvals(x) ** 3), cv.sum(abs(L.eig(x)[1]) ** 3)],
            lambda x: [(TL.eigvals(x) ** 3).sum(), (abs(TL.eig(x)[1]) ** 3).sum()],
            S,
        ),
        case(
            f"powers_{kind}",
            lambda x: [L.matrix_power(x, 5), L.matrix_power(x, -2), L.matrix_exp(x)],
            lambda x: [x.matrix_power(5), x.matrix_power(-2), x.matrix_exp()],
            S,
        ),
        case(
            f"lstsq_{kind}",
            lambda a, b: L.lstsq(a, b)[0],
            lambda a, b: TL.pinv(a) @ b,
            TALL,
            make(5, 2),
        ),
    ]
    for x in [S, TALL, WIDE]:
        CASES += [
            case(
                f"svd_{kind}_{x.shape}",
                lambda x: [abs(it) for it in L.svd(x, full_matrices=False)],
                lambda x: [abs(it) for it in TL.svd(x, False)],
                x,
            ),
            case(
                f"polar_{kind}_{x.shape}",
                lambda x: (s := L.svd(x, full_matrices=False))[0] @ s[2],
                lambda x: (s := TL.svd(x, False))[0] @ s[2],
                x,
            ),
            case(
                f"norms_{kind}_{x.shape}",
                lambda x: [L.matrix_norm(x, ord=p) for p in (1, 2, "nuc", "fro")],
                lambda x: [TL.matrix_norm(x, p) for p in (1, 2, "nuc", "fro")],
                x,
            ),
            case(f"qr_{kind}_{x.shape}", L.qr, TL.qr, x),
            case(f"pinv_{kind}_{x.shape}", L.pinv, TL.pinv, x),
        ]


def torch_written(x, y):
    x = torch.cat([x[:, :1], y[:, :2] * x[:, :2], x[:, 3:]], 1) ** 2
    last = x[2] + torch.stack([x[1, 0], 0 * x[1, 0], x[1, 1], 0 * x[1, 0]])
    return torch.stack([5 + 0 * x[0], x[1], last]), x[1]


def torch_buffer(x):
    rows = [0 * x[0]]
    for i in range(3):
        rows.append(x[i] * (rows[i] + 1))
    return torch.stack([*rows[1:], rows[0]]) * 2


@pytest.mark.parametrize(("ours", "other", "values", "options"), CASES)
def test_case(ours, other, values, options):
    compare(ours, other, *values, **options)


def test_a_singular_matrix_has_cofactors():
    x = cv.asarray([[[1.0, 2], [2, 4]], [[0, 0], [0, 0]]])
    found = np.asarray(cv.grad(lambda it: cv.sum(L.det(it)))(x).to_device("cpu"))
    np.testing.assert_allclose(found, [[[4, -2], [-2, 1]], [[0, 0], [0, 0]]], atol=1e-14)


@pytest.mark.parametrize("name", "fft ifft rfft irfft hfft ihfft".split())
@pytest.mark.parametrize("norm", ["backward", "ortho", "forward"])
def test_transforms(name, norm):
    x = A if name in ("rfft", "ihfft") else Z
    ours, other = getattr(cv.fft, name), getattr(torch.fft, name)
    for n in [None, 3, 7]:
        compare(lambda x, n=n: ours(x, n=n, norm=norm), lambda x, n=n: other(x, n, norm=norm), x)
    if "h" not in name:
        ours, other = getattr(cv.fft, f"{name}n"), getattr(torch.fft, f"{name}n")
        compare(
            lambda x: ours(x, s=(5, 4), axes=(1, 0), norm=norm),
            lambda x: other(x, (5, 4), (1, 0), norm),
            x,
        )


def direct_convolution(x, mask, mode, wrap):
    """Over the last two axes, by shifts."""
    starts = [{"full": 0, "same": (m - 1) // 2, "valid": m - 1}[mode] for m in mask.shape]
    sizes = zip(x.shape[-2:], mask.shape, strict=True)
    extents = [{"full": n + m - 1, "same": n, "valid": n - m + 1}[mode] for n, m in sizes]
    total = 0
    for i, j in np.ndindex(*mask.shape):
        rows, columns = (
            torch.arange(n) + s - k for n, s, k in zip(extents, starts, (i, j), strict=True)
        )
        inside = (
            ((rows >= 0) & (rows < x.shape[-2]))[:, None] & (columns >= 0) & (columns < x.shape[-1])
        )
        total = total + mask[i, j] * x[..., rows[:, None] % x.shape[-2], columns % x.shape[-1]] * (
            inside | wrap
        )
    return total


@pytest.mark.parametrize("mode", ["full", "same", "valid"])
@pytest.mark.parametrize("boundary", ["zero", "wrap"])
@pytest.mark.parametrize(("x", "method"), [(CUBE, "direct"), (Z, "fft")])
def test_convolve(mode, boundary, x, method):
    compare(
        lambda x, mask: C.convolve(x, mask, mode, boundary, method),
        lambda x, mask: direct_convolution(x, mask, mode, boundary == "wrap"),
        x,
        complex_normal(2, 3) if x is Z else normal(2, 3),
    )
