"""Optimisers follow torch.optim step by step, plain and compiled, under a schedule."""

import cudavec as cv
import pytest
import torch
from reference import close, normal


@pytest.mark.parametrize("wrap", [lambda f: f, cv.compile], ids=["plain", "compiled"])
@pytest.mark.parametrize("limit", [0, 0.5])
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("SGD", {}),
        ("SGD", {"momentum": 0.9, "weight_decay": 0.1}),
        ("SGD", {"momentum": 0.8, "nesterov": True}),
        ("AdamW", {}),
        ("AdamW", {"betas": (0.5, 0.9), "eps": 0.01, "weight_decay": 0.3}),
    ],
)
def test_steps(name, options, limit, wrap):
    values = [normal(3, i % 4 + 1, seed=i) for i in range(60)]
    ours = {"layers": [cv.asarray(x, copy=True) for x in values], "name": "kept"}
    theirs = [torch.tensor(x, requires_grad=True) for x in values]
    optimizer = getattr(cv.optim, name)(ours, max_grad_norm=limit, **options)
    reference = getattr(torch.optim, name)(theirs, **options)
    gradient = cv.grad(lambda p: sum(cv.sum(cv.sin(x)) for x in p["layers"]))
    step = wrap(lambda: optimizer.step(gradient(ours)))
    for i in range(4):
        optimizer.lr[...] = reference.param_groups[0]["lr"] = 0.1 / (i + 1)
        step()
        reference.zero_grad()
        sum(x.sin().sum() for x in theirs).backward()
        if limit:
            torch.nn.utils.clip_grad_norm_(theirs, limit)
        reference.step()
    assert int(optimizer.steps) == 4
    for x, wanted in zip(ours["layers"], theirs, strict=True):
        close(x, wanted, "a parameter", 1e-12)
