"""Libraries that hold arrays or compute on them, with the main array and with cudavec.numpy's."""

import cudavec as cv
import cudavec.numpy as np
import dask.array as da
import einops.array_api as einops
import numpy
import opt_einsum
import pytest
import xarray

DATA = numpy.random.default_rng(2).normal(size=(6, 8))
GAPS = numpy.where(DATA > 1, numpy.nan, DATA)


def check(got, want, kind):
    assert isinstance(got, kind)
    assert got.shape == want.shape
    numpy.testing.assert_allclose(numpy.asarray(got), want, 1e-9, 1e-12)


DASK = """
(x + 1) ** 2 - da.sin(x)
x.sum(), x.mean(0), x.std(1), x.max(), x.argmin(0), x.cumsum(1), (x > 0).any(0), x.prod(1)
da.nanmean(da.where(x > 1, numpy.nan, x), 0), da.nanmax(x), x.clip(0, 1).astype("f4")
x @ x.T, da.tensordot(x, x, 2), da.einsum("ij,kj->ik", x, x), x.dot(x[0])
x[::-2, [0, 5]], x.T.reshape(-1), x.rechunk((4, 3)), da.concatenate([x, x], 1), da.stack([x, x])
x[x > 0], da.roll(x, 1, 0), da.diff(x), da.zeros_like(x), x - DATA
x.map_overlap(lambda it: it + numpy.roll(it, 1, 0), depth=1, boundary="periodic")
x.map_overlap(lambda it: it + numpy.roll(it, 1, 1), depth=1, boundary="reflect")
x.map_overlap(lambda it: it + numpy.roll(it, 1, 1), depth=1, boundary=0)
da.linalg.svd(x.T.rechunk((8, 6)))[1], da.fft.fft(x.rechunk((3, 8)))
"""


@pytest.mark.parametrize("line", DASK.strip().splitlines())
def test_dask(line):
    def results(data):
        found = eval(line, {**globals(), "x": da.from_array(data, (3, 4), asarray=False)})
        return [it.compute() for it in (found if isinstance(found, tuple) else [found])]

    for got, want in zip(results(np.array(DATA)), results(DATA), strict=True):
        check(got, want, np.ndarray)


XARRAY = """
x * 2 - x.mean("t")
x.sum("t"), x.mean("t", skipna=False), x.max("p", skipna=False), x.count("p")
x.sel(t=[10, 30]), x.isel(p=slice(1, 4)).T, x.where(x > 0, 0), x.fillna(1), x.diff("t")
xarray.concat([x, x], "t"), x.stack(k=("t", "p")), x.expand_dims("z"), x.copy(), x.roll(p=1)
"""
ON_NUMPYS_TYPE = """
x.groupby(x.t // 20).mean(), x.rolling(p=3).mean(), x.shift(p=1), x.coarsen(p=2).sum()
x.median("p"), x.quantile(0.3, "t"), xarray.dot(x.fillna(0), x.fillna(1), dim="p"), numpy.exp(x)
np.exp(x), x.argmax("p"), x.differentiate("t"), x.integrate("t"), x.pad(p=1)
x.std("t"), x.max("p"), x.cumsum("t"), x.chunk(2).sum("t").compute()
"""


@pytest.mark.parametrize(
    ("module", "line"),
    [(module, line) for module in (cv, np) for line in XARRAY.strip().splitlines()]
    + [(np, line) for line in ON_NUMPYS_TYPE.strip().splitlines()],
)
def test_xarray(module, line):
    def results(data):
        x = xarray.DataArray(data, {"t": numpy.arange(6) * 10}, ("t", "p"))
        found = eval(line, {**globals(), "x": x})
        return [it.data for it in (found if isinstance(found, tuple) else [found])]

    data = module.asarray(GAPS, copy=True)
    for got, want in zip(results(data), results(GAPS), strict=True):
        check(got, want, type(data))


def test_einops():
    for call in (
        lambda x: einops.rearrange(x, "(a b) c -> b (c a)", a=2),
        lambda x: einops.reduce(x, "a (b c) -> b a", "max", c=2),
        lambda x: einops.repeat(x, "a b -> a k b", k=3),
        lambda x: einops.pack([x, x[:, 0]], "a *")[0],
    ):
        check(call(cv.asarray(DATA)), call(DATA), cv.Array)


@pytest.mark.parametrize("module", [cv, np])
@pytest.mark.parametrize("equation", ["ij,kj,kl,il->li", "ij,kj,kl,mn->nlim"])
def test_opt_einsum(module, equation):
    x = module.asarray(DATA)
    got = opt_einsum.contract(equation, x, x, x, x)
    check(got, numpy.einsum(equation, *[DATA] * 4), type(x))
