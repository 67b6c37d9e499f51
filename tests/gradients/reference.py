"""Holds a function's values, gradients and second gradients against PyTorch's, in float64."""

import cudavec as cv
import numpy as np
import torch


def host(x):
    return np.asarray(cv.detach(x).to_device("cpu"))


def normal(*shape, seed=0):
    return np.random.default_rng([seed, *shape]).standard_normal(shape)


def complex_normal(*shape, seed=0):
    return normal(*shape, seed=seed) + 1j * normal(*shape, seed=seed + 100)


def weight_for(result, seed):
    return (complex_normal if np.iscomplexobj(result) else normal)(*result.shape, seed=seed)


def close(ours, theirs, what, tolerance):
    theirs = theirs.numpy(force=True)
    np.testing.assert_allclose(host(ours), theirs, tolerance, tolerance, err_msg=what, strict=True)


def as_list(results):
    return list(results) if isinstance(results, (tuple, list)) else [results]


def torch_gradients(outputs, weights, inputs):
    pairs = [(y, w) for y, w in zip(outputs, weights, strict=True) if y.requires_grad]
    if not pairs:
        return [torch.zeros_like(x) for x in inputs]
    ys, ws = zip(*pairs, strict=True)
    return torch.autograd.grad(ys, inputs, ws, create_graph=True, materialize_grads=True)


def compare(ours, theirs, *values, twice=True, tolerance=1e-9, strided=False):
    """Integer and bool values are passed on as they are."""
    floats = [i for i, x in enumerate(values) if np.asarray(x).dtype.kind in "fc"]
    arrays = [cv.asarray(np.asarray(x), copy=True) for x in values]
    if strided:
        arrays = [cv.stack([x, x], axis=-1)[..., 1] for x in arrays]
    tensors = [torch.tensor(np.asarray(x), requires_grad=i in floats) for i, x in enumerate(values)]
    inputs = [tensors[i] for i in floats]

    def function(varied):
        given = dict(zip(floats, varied, strict=True))
        return as_list(ours(*[given.get(i, x) for i, x in enumerate(arrays)]))

    expected = as_list(theirs(*tensors))
    weights = [weight_for(y.numpy(force=True), i) for i, y in enumerate(expected)]

    def gradients(varied):
        results, pull = cv.vjp(function, varied)
        for y, wanted in zip(results, expected, strict=True):
            close(y, wanted, "a value", tolerance)
        return pull([cv.asarray(w) for w in weights])

    varied = [arrays[i] for i in floats]
    for y, wanted in zip(function(varied), expected, strict=True):
        close(y, wanted, "a value with no tape", tolerance)
    first = torch_gradients(expected, list(map(torch.tensor, weights)), inputs)
    for g, wanted in zip(gradients(varied), first, strict=True):
        close(g, wanted, "a gradient", tolerance)
    if twice:
        again = [weight_for(values[i], 7 + i) for i in floats]
        second = torch_gradients(first, list(map(torch.tensor, again)), inputs)
        found = cv.vjp(gradients, varied)[1]([cv.asarray(w) for w in again])
        for g, wanted in zip(found, second, strict=True):
            close(g, wanted, "a second gradient", 100 * tolerance)
