"""The programs of examples/lua as the peers write them, less their files. Each gives a number."""

import functools
import itertools
import math
from collections.abc import Callable
from typing import Any

from workloads import F32, LOOSE, Array, Row


def wave(rows: int, lib: Any) -> Array:
    xp, columns, wavelength, speed = lib.xp, rows * 16 // 9, rows / 24, 0.5
    period = wavelength / speed
    frequency, steps = 2 * math.pi / period, math.floor(1.25 * columns / speed)
    source, screen = math.floor(3 * wavelength) - 1, math.floor(columns - 4 * wavelength) - 1
    with lib.on_device():
        x = xp.arange(1, columns + 1, dtype=xp.float32) / wavelength
        y = (xp.arange(rows, dtype=xp.float32)[:, None] - (rows - 1) / 2) / wavelength
        now, before = (xp.zeros((rows, columns), dtype=xp.float32) for _ in range(2))
        brightness = xp.zeros(rows, dtype=xp.float32)
        colours = [[0.35, 1.1, 3.2], [3.5, 1.3, 0.55], [0.02, 0.03, 0.07]]
        crest, trough, dark = xp.asarray(colours, dtype=xp.float32)
    wall = (abs(x - 7) < 0.15) & (abs(abs(y) - 2) > 0.3)
    margin = xp.minimum(xp.minimum(x, x[-1] - x), y[-1] - abs(y))
    damping = 4 / period * xp.clip(1 - margin / 2.5, 0, None) ** 2
    gain, memory = (~wall / (1 + damping))[1:-1, 1:-1], (1 - damping)[1:-1, 1:-1]
    del margin, damping

    def paint(field: Array) -> Array:
        spread = xp.where(x > 7, 1.7 * xp.sqrt(xp.hypot(x - 7, y) + 1), 0.45)
        level = xp.tanh(0.5 * field * spread)[..., None]
        light = abs(level) ** (xp.where(level > 0, crest, trough) + 0.55)
        return xp.where(wall[..., None], 0.9, dark + 1.1 * light)

    for step in range(1, steps + 1):
        here = now[1:-1, 1:-1]
        around = now[:-2, 1:-1] + now[2:, 1:-1] + now[1:-1, :-2] + now[1:-1, 2:]
        before[1:-1, 1:-1] = gain * (
            2 * here - memory * before[1:-1, 1:-1] + speed**2 * (around - 4 * here)
        )
        now, before = before, now
        now[1:-1, source] += frequency * min(step / (3 * period), 1) * math.sin(frequency * step)
        if step > steps - 4 * period:
            brightness += now[:, screen] ** 2
        if step % (steps // 4) == 0:
            lib.cast(xp.round(xp.clip(paint(now), 0, 1) * 255), "uint8")

    distance = x[screen] - 7
    difference = (xp.hypot(distance, y + 2) - xp.hypot(distance, y - 2))[:, 0]
    return difference[xp.where(abs(difference - 0.5) < 0.5, brightness, math.inf).argmin()]


def options(paths: int, lib: Any) -> float:
    spot, strike, rate, volatility, steps = 100, 105, 0.03, 0.25, 32
    with lib.on_device():
        growth, total = (lib.xp.zeros(paths, dtype=lib.xp.float32) for _ in range(2))
    for _ in range(steps):
        growth += (rate - volatility**2 / 2) / steps + volatility / steps**0.5 * lib.normal(
            (paths,)
        )
        total += growth

    def price(z: Array) -> tuple[float, float]:
        payoff = math.exp(-rate) * lib.xp.clip(spot * lib.xp.exp(z) - strike, 0, None)
        return float(payoff.mean()), float(payoff.std())

    price(growth)
    return price(total / steps)[0]


def network(points: int, steps: int, lib: Any) -> float:
    xp, widths = lib.xp, (2, 64, 64, 3)

    def spirals(count: int) -> tuple[Array, Array]:
        labels = xp.floor(3 * lib.uniform((count,)))
        radius = 0.1 + 0.9 * lib.uniform((count,))
        angle = 2 * math.pi / 3 * labels + 7 * radius + 0.25 * lib.normal((count,))
        return 2 * xp.stack([radius * xp.cos(angle), radius * xp.sin(angle)], 1), labels

    def forward(values: Array) -> tuple[Array, list[Array]]:
        layer_inputs: list[Array] = []
        for weights, bias in zip(parameters[::2], parameters[1::2], strict=True):
            layer_inputs.append(xp.tanh(values) if layer_inputs else values)
            values = layer_inputs[-1] @ weights + bias
        return lib.log_softmax(values), layer_inputs

    def backward() -> list[Array]:
        log_probabilities, layer_inputs = forward(inputs)
        gradients: list[Array] = []
        delta = (xp.exp(log_probabilities) - targets) / points
        for layer, values in reversed(list(enumerate(layer_inputs))):
            gradients[:0] = values.T @ delta, delta.sum(0)
            if layer:
                delta = delta @ parameters[2 * layer].T * (1 - values**2)
        return gradients

    inputs, labels = spirals(points)
    targets = lib.cast(xp.stack([labels == label for label in range(3)], 1), F32)
    parameters = []
    for before, after in itertools.pairwise(widths):
        parameters += [lib.normal((before, after)) / math.sqrt(before), 0 * lib.normal((after,))]
    means, squares = ([xp.zeros_like(it) for it in parameters] for _ in range(2))
    for step in range(1, steps + 1):
        rate = 0.02 * math.sqrt(1 - 0.999**step) / (1 - 0.9**step)
        for i, gradient in enumerate(backward()):
            means[i] += 0.1 * (gradient - means[i])
            squares[i] += 0.001 * (gradient**2 - squares[i])
            parameters[i] -= rate * means[i] / (xp.sqrt(squares[i]) + 1e-8)
        if step % math.ceil(steps / 5) == 0:
            float((forward(inputs)[0] * targets).sum())
    new_inputs, new_labels = spirals(2000)
    return float((forward(new_inputs)[0].argmax(1) == new_labels).sum()) / 20


def deconvolution(side: int, lib: Any) -> Array:
    xp, shape, axes = lib.xp, (side,) * 3, (0, 1, 2)
    blurred, psf = lib.make_input(0, shape, F32), lib.make_input(0, (9, 9, 9), F32)
    padded = xp.zeros_like(blurred)
    padded[:9, :9, :9] = psf / psf.sum()
    transfer = xp.fft.rfftn(xp.roll(padded, (-4, -4, -4), axes))
    del padded
    floor = 1e-6 * float(blurred.max())

    def blur(x: Array, mirrored: bool) -> Array:
        return xp.fft.irfftn(
            xp.fft.rfftn(x) * (transfer.conj() if mirrored else transfer), shape, axes
        )

    estimate = xp.full_like(blurred, float(blurred.mean()))
    for _ in range(20):
        estimate *= xp.clip(
            blur(blurred / xp.clip(blur(estimate, False), floor, None), True), 0, None
        )
        lib.wait(estimate)
    return (estimate * estimate).sum()


def make_programs(shrink: int) -> dict[int, Row]:
    """With the sizes of programs.lua. The tolerances allow for other random numbers."""
    programs: list[tuple[str, Callable[..., Array], list[int], float]] = [
        ("wave simulation", wave, [(1080, 270, 160)[shrink // 6]], 0.05),
        ("Monte Carlo options", options, [2 ** (26 - shrink)], 2 ** (shrink / 2 - 9)),
        ("network training", network, [max(65536 >> shrink, 512), 150 if shrink else 300], 0.05),
        ("deconvolution", deconvolution, [512 >> shrink // 3], LOOSE),
    ]
    return {
        number: Row(title, F32, [], functools.partial(work, *sizes), 0, error, ("compiled", "jax"))
        for number, (title, work, sizes, error) in enumerate(programs, start=41)
    }
