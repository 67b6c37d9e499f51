"""The steps' work as plain array code, for the peers and the Python package.

Each takes a library of libraries.py, then the inputs, then options, and has a namesake in
formulas.lua. Axes in options count from the end, which reads the same in both languages.
"""

from typing import Any

from workloads import F16, F32, Array

Axes = int | tuple[int, ...]
Arrays = tuple[Array, ...]


def total(terms: list[Array]) -> Array:
    return sum(terms[1:], terms[0])


def softmax(lib: Any, x: Array, axes: Axes = -1) -> Array:
    e = lib.xp.exp(x - lib.max(x, axis=axes, keepdims=True))
    return e / lib.xp.sum(e, axis=axes, keepdims=True)


def layer_norm(lib: Any, x: Array, gain: Array, bias: Array, axes: Axes = -1) -> Array:
    d = x - lib.xp.mean(x, axis=axes, keepdims=True)
    return d / lib.xp.sqrt(lib.xp.mean(d * d, axis=axes, keepdims=True) + 1e-5) * gain + bias


def residual_norm(lib: Any, x: Array, residual: Array, gain: Array) -> Arrays:
    h = x + residual
    wide = lib.cast(h, F32)
    size = lib.xp.sqrt(lib.xp.mean(wide * wide, axis=-1, keepdims=True) + 1e-5)
    return h, lib.cast(wide / size, F16) * gain


def standardise(lib: Any, x: Array) -> Array:
    d = x - lib.xp.mean(x, axis=0)
    return d / lib.xp.sqrt(lib.xp.mean(d * d, axis=0))


def statistics(lib: Any, x: Array, axes: Axes | None = None) -> Arrays:
    over = {} if axes is None else {"axis": axes}
    return lib.xp.sum(x, **over), lib.xp.sum(x * x, **over), lib.min(x, **over), lib.max(x, **over)


def nearest(lib: Any, points: Array, centres: Array) -> Array:
    d = points[:, None, :] - centres[None, :, :]
    return lib.xp.argmin(lib.xp.sum(d * d, axis=2), axis=1)


def n_body(lib: Any, places: Array, masses: Array, potential: bool = False) -> Array:
    d = places[None, :, :] - places[:, None, :]
    squares = lib.xp.sum(d * d, axis=2) + 0.01
    pull = lib.xp.sum(d * (masses / (squares * lib.xp.sqrt(squares)))[:, :, None], axis=1)
    return (pull, -lib.xp.sum(masses / lib.xp.sqrt(squares), axis=1)) if potential else pull


def life(lib: Any, cells: Array) -> Array:
    n = sum(lib.roll(cells, (i, j), (0, 1)) for i in (-1, 0, 1) for j in (-1, 0, 1) if i or j)
    return lib.cast((n == 3) | ((cells == 1) & (n == 2)), "uint8")


def diffusion(lib: Any, u: Array, mode: str = "edge") -> Array:
    padded, axes = lib.pad(u, mode), range(u.ndim)
    neighbours = [
        padded[tuple([side if other == axis else slice(1, -1) for other in axes])]
        for axis in axes
        for side in (slice(None, -2), slice(2, None))
    ]
    return u + 0.2 * (total(neighbours) - 2 * u.ndim * u)


def laplacian(lib: Any, u: Array) -> Array:
    neighbours = [lib.roll(u, shift, axis) for axis in range(u.ndim) for shift in (1, -1)]
    return total(neighbours) - 2 * u.ndim * u


def gray_scott(lib: Any, u: Array, v: Array) -> Arrays:
    reaction = u * v * v
    return (
        u + 0.16 * laplacian(lib, u) - reaction + 0.035 * (1 - u),
        v + 0.08 * laplacian(lib, v) + reaction - 0.095 * v,
    )


def adam(lib: Any, weights: Array, gradient: Array, mean: Array, square: Array) -> Arrays:
    mean = 0.9 * mean + 0.1 * gradient
    square = 0.999 * square + 0.001 * gradient * gradient
    return weights - 1e-3 * mean / (lib.xp.sqrt(square) + 1e-8), mean, square


def halves(x: Array) -> Arrays:
    half = x.shape[-1] // 2
    return x[..., :half], x[..., half:]


def rotary(lib: Any, x: Array, cos: Array, sin: Array) -> Array:
    a, b = halves(x)
    return lib.join([a * cos - b * sin, a * sin + b * cos], -1)


def rotary_pairs(lib: Any, x: Array, cos: Array, sin: Array) -> Array:
    a, b = x[..., ::2], x[..., 1::2]
    return lib.xp.reshape(lib.xp.stack([a * cos - b * sin, a * sin + b * cos], axis=-1), x.shape)


def rotate_half(lib: Any, x: Array, cos: Array, sin: Array) -> Array:
    a, b = halves(x)
    return x * cos + lib.join([-b, a], -1) * sin


def join(lib: Any, a: Array, b: Array, c: Array, axis: int = -1) -> Array:
    return lib.join([2 * a, b + 1, c], axis)


def mandelbrot(lib: Any, real: Array, imaginary: Array) -> Array:
    x, y, count = real, imaginary, real * 0
    for _ in range(16):
        x, y = lib.xp.clip(x * x - y * y + real, -9, 9), lib.xp.clip(2 * x * y + imaginary, -9, 9)
        count = count + lib.cast(x * x + y * y < 4, F32)
    return count


def bilinear(lib: Any, image: Array, y: Array, x: Array) -> Array:
    y, x = y * (image.shape[0] - 2), x * (image.shape[1] - 2)
    i, j = lib.xp.floor(y), lib.xp.floor(x)
    down, right = y - i, x - j
    i, j = lib.cast(i, "int64"), lib.cast(j, "int64")
    upper = (1 - down) * ((1 - right) * image[i, j] + right * image[i, j + 1])
    return upper + down * ((1 - right) * image[i + 1, j] + right * image[i + 1, j + 1])


def gather(lib: Any, table: Array, positions: Array) -> Array:
    return table[positions]


def group_sums(lib: Any, values: Array, labels: Array, groups: int) -> Array:
    return lib.group_sums(values, labels, groups)


def top_ten(lib: Any, x: Array) -> Array:
    return lib.largest(x, 10)


def argsort(lib: Any, x: Array) -> Array:
    return lib.argsort(x)


def unique_counts(lib: Any, x: Array) -> Array:
    return lib.unique_counts(x)


def product(lib: Any, a: Array, b: Array) -> Array:
    return a @ b


def solve(lib: Any, a: Array, b: Array) -> Array:
    return lib.xp.linalg.solve(a, b)


def fft_filter(lib: Any, x: Array, response: Array) -> Array:
    return lib.xp.fft.irfftn(lib.xp.fft.rfftn(x) * response)


def dense(lib: Any, x: Array, weights: Array, bias: Array) -> Array:
    return lib.dense_gelu(x, weights, bias)


def attention(lib: Any, queries: Array, keys: Array, values: Array) -> Array:
    return lib.attention(queries, keys, values)


def convolution(
    lib: Any, x: Array, weights: Array, stride: int = 1, groups: int = 1, relu: bool = False
) -> Array:
    y = lib.conv2d(x, weights, stride, weights.shape[-1] // 2, groups)
    return lib.relu(y) if relu else y


def conjugate_gradient(lib: Any, x: Array, r: Array, p: Array) -> Arrays:
    q = 4.5 * p - (laplacian(lib, p) + 4 * p)
    before = lib.xp.sum(r * r)
    length = before / lib.xp.sum(p * q)
    r = r - length * q
    return x + length * p, r, r + lib.xp.sum(r * r) / before * p


def lorenz(lib: Any, s: Array) -> Array:
    return lib.xp.stack([10 * (s[1] - s[0]), s[0] * (28 - s[2]) - s[1], s[0] * s[1] - 8 / 3 * s[2]])


def runge_kutta(lib: Any, state: Array) -> Array:
    a = lorenz(lib, state)
    b = lorenz(lib, state + 0.005 * a)
    c = lorenz(lib, state + 0.005 * b)
    d = lorenz(lib, state + 0.01 * c)
    return state + 0.01 / 6 * (a + 2 * b + 2 * c + d)


# What is checked in place of a result that has no one right value. Each takes it, then the inputs.


def chosen_distances(lib: Any, chosen: Array, points: Array, centres: Array) -> Array:
    """Centres that tie are equally far."""
    d = points - centres[chosen]
    return lib.xp.sum(d * d, axis=1)


def right_sides(lib: Any, x: Array, a: Array, b: Array) -> Array:
    """The few systems that are nearly singular would outweigh all the others."""
    return lib.xp.sum(a * x[:, None, :, 0], axis=2)


def inner_frequencies(lib: Any, y: Array, x: Array, response: Array) -> Array:
    """The filter is not symmetric, so cuFFT leaves a row's first and last frequency undefined."""
    return y[:, 2:] - y[:, :-2]
