"""The rows of models.lua as PyTorch runs them, on the weights and inputs that it has saved."""

import functools
from collections.abc import Callable
from typing import Any

import torch
from safetensors.torch import load_file
from torch.nn import functional

Tensors = dict[str, Any]


def gpt(t: Tensors) -> Any:
    """With a cache in `t`, its one token takes the last place there."""

    def dense(x: Any, name: str) -> Any:
        return functional.linear(x, t[f"{name}.weight"].T, t[f"{name}.bias"])

    def norm(x: Any, name: str) -> Any:
        return functional.layer_norm(x, x.shape[-1:], t[f"{name}.weight"], t[f"{name}.bias"])

    cached, (batch, length) = "keys.1" in t, t["x"].shape
    end = t["keys.1"].shape[2] if cached else length
    x = functional.embedding(t["x"], t["w.wte.weight"]) + t["w.wpe.weight"][end - length : end]
    for i in range(sum(name.endswith("ln_1.bias") for name in t)):
        block = f"w.h.{i}."
        every = dense(norm(x, block + "ln_1"), block + "attn.c_attn")
        query, key, value = every.view(batch, length, 3, -1, 64).permute(2, 0, 3, 1, 4)
        if cached:
            keys, values = t[f"keys.{i + 1}"], t[f"values.{i + 1}"]
            keys[:, :, -1:], values[:, :, -1:] = key, value
            key, value = keys, values
        mixed = functional.scaled_dot_product_attention(query, key, value, is_causal=not cached)
        x = x + dense(mixed.transpose(1, 2).flatten(2), block + "attn.c_proj")
        inner = dense(norm(x, block + "ln_2"), block + "mlp.c_fc")
        x = x + dense(functional.gelu(inner, approximate="tanh"), block + "mlp.c_proj")
    return functional.linear(norm(x, "w.ln_f"), t["w.wte.weight"])


def resnet(t: Tensors) -> Any:
    def unit(x: Any, convolution: str, norm: str, stride: int) -> Any:
        weight = t[f"w.{convolution}.weight"]
        x = functional.conv2d(x, weight, None, stride, weight.shape[2] // 2)
        running = t[f"{norm}.running_mean"], t[f"{norm}.running_var"]
        return functional.batch_norm(
            x, *running, t[f"w.{norm}.weight"], t[f"w.{norm}.bias"], "y" in t
        )

    x = functional.max_pool2d(unit(t["x"], "conv1", "bn1", 2).relu(), 3, 2, 1)
    for name in [f"layer{layer}.{block}." for layer in range(1, 5) for block in range(2)]:
        widens = f"w.{name}downsample.0.weight" in t
        skip = unit(x, name + "downsample.0", name + "downsample.1", 2) if widens else x
        x = unit(x, name + "conv1", name + "bn1", 1 + widens).relu()
        x = (unit(x, name + "conv2", name + "bn2", 1) + skip).relu()
    return functional.linear(x.mean((2, 3)), t["w.fc.weight"], t["w.fc.bias"])


def network(t: Tensors) -> Any:
    x = t["x"]
    for i in (1, 2, 3):
        x = functional.linear(x.relu() if i > 1 else x, t[f"w.{i}.weight"], t[f"w.{i}.bias"])
    return x


def make_step(model: Callable[[Tensors], Any], path: str, device: str, compiled: bool) -> Any:
    """A function that gives the scores or, where there are labels, trains and gives the loss."""
    t = load_file(path, device)
    for name, x in t.items():
        if x.ndim == 4 and model is resnet:
            t[name] = x.to(memory_format=torch.channels_last)
        elif x.dtype == torch.int64:
            t[name] = x - 1

    def forward() -> Any:
        scores = model(t)
        if "y" in t:
            return functional.cross_entropy(scores.flatten(0, -2), t["y"].flatten())
        return (scores, scores.argmax(-1)) if "keys.1" in t else scores

    run = torch.compile(forward) if compiled else forward
    if "y" not in t:
        return torch.no_grad()(run)
    weights = [x.requires_grad_() for name, x in t.items() if name.startswith("w.")]
    optimizer = torch.optim.AdamW(weights, fused=True, capturable=device != "cpu")
    return functools.partial(train, run, optimizer)


def train(loss_of: Callable[[], Any], optimizer: Any) -> Any:
    optimizer.zero_grad()
    loss = loss_of()
    loss.backward()
    optimizer.step()
    return loss.detach()
