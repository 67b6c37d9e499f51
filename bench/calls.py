"""The calls of formulas.py that each library spells in its own way. libraries.py mixes them in."""

from typing import Any

from workloads import F32, Array


class NumPyCalls:
    """CuPy's too. It sits out the steps for which neither has a call."""

    xp: Any
    special: Any

    def max(self, x: Array, **over: Any) -> Array:
        return self.xp.max(x, **over)

    def min(self, x: Array, **over: Any) -> Array:
        return self.xp.min(x, **over)

    def roll(self, x: Array, shifts: Any, axes: Any) -> Array:
        return self.xp.roll(x, shifts, axis=axes)

    def pad(self, x: Array, mode: str) -> Array:
        """By one element on every side."""
        return self.xp.pad(x, 1, mode=mode)

    def group_sums(self, values: Array, labels: Array, groups: int) -> Array:
        return self.xp.bincount(labels, weights=values, minlength=groups)

    def largest(self, x: Array, count: int) -> Array:
        return self.xp.sort(self.xp.partition(x, -count)[..., -count:])[..., ::-1]

    def argsort(self, x: Array) -> Array:
        # CuPy's sort is always stable.
        return self.xp.argsort(x, kind="stable" if self.xp.__name__ == "numpy" else None)

    def unique_counts(self, x: Array) -> Array:
        return self.xp.unique(x, return_counts=True)[1]

    def relu(self, x: Array) -> Array:
        return self.xp.maximum(x, 0)

    def gelu(self, x: Array) -> Array:
        wide = x.astype(F32)
        inner = 0.7978845608 * (wide + 0.044715 * wide * wide * wide)
        return (0.5 * wide * (1 + self.xp.tanh(inner))).astype(x.dtype)

    def softmax(self, x: Array) -> Array:
        return self.special.softmax(x, axis=-1)

    def matmul(self, a: Array, b: Array) -> Array:
        # NumPy has no BLAS for float16.
        return (a.astype(F32) @ b.astype(F32)).astype(a.dtype)

    def dense_gelu(self, x: Array, weights: Array, bias: Array) -> Array:
        return self.gelu(self.matmul(x, weights) + bias)

    def attention(self, queries: Array, keys: Array, values: Array) -> Array:
        scores = self.matmul(queries, self.transposed(keys)) * queries.shape[-1] ** -0.5
        return self.matmul(self.softmax(scores), values)

    def transposed(self, x: Array) -> Array:
        return x.swapaxes(-1, -2)

    def conv2d(self, x: Array, weights: Array, stride: int, padding: int, groups: int) -> Array:
        padded = self.xp.pad(x, [(0, 0), (0, 0), (padding, padding), (padding, padding)])
        windows = self.xp.lib.stride_tricks.sliding_window_view(padded, weights.shape[2:], (2, 3))
        windows = windows[:, :, ::stride, ::stride].transpose(0, 1, 4, 5, 2, 3)
        height, width = windows.shape[-2:]
        columns = windows.reshape(len(x), groups, -1, height * width)
        sums = self.matmul(weights.reshape(groups, -1, columns.shape[2]), columns)
        return sums.reshape(len(x), -1, height, width)


class TorchCalls(NumPyCalls):
    def max(self, x: Array, **over: Any) -> Array:
        return self.xp.amax(x, **over)

    def min(self, x: Array, **over: Any) -> Array:
        return self.xp.amin(x, **over)

    def roll(self, x: Array, shifts: Any, axes: Any) -> Array:
        return self.xp.roll(x, shifts, axes)

    def pad(self, x: Array, mode: str) -> Array:
        mode = "replicate" if mode == "edge" else mode
        return self.xp.nn.functional.pad(x[None], (1, 1) * x.ndim, mode=mode)[0]

    def group_sums(self, values: Array, labels: Array, groups: int) -> Array:
        return values.new_zeros(groups).index_add_(0, labels, values)

    def largest(self, x: Array, count: int) -> Array:
        return x.topk(count)[0]

    def argsort(self, x: Array) -> Array:
        return x.argsort(stable=True)

    def relu(self, x: Array) -> Array:
        return self.xp.relu(x)

    def dense_gelu(self, x: Array, weights: Array, bias: Array) -> Array:
        layers = self.xp.nn.functional
        return layers.gelu(layers.linear(x, weights.mT, bias), approximate="tanh")

    def attention(self, queries: Array, keys: Array, values: Array) -> Array:
        return self.xp.nn.functional.scaled_dot_product_attention(queries, keys, values)

    def conv2d(self, x: Array, weights: Array, stride: int, padding: int, groups: int) -> Array:
        return self.xp.nn.functional.conv2d(x, weights, None, stride, padding, 1, groups)


class JaxCalls(NumPyCalls):
    jax: Any

    def group_sums(self, values: Array, labels: Array, groups: int) -> Array:
        return self.jax.ops.segment_sum(values, labels, groups)

    def largest(self, x: Array, count: int) -> Array:
        return self.jax.lax.top_k(x, count)[0]

    def argsort(self, x: Array) -> Array:
        return self.xp.argsort(x)

    def relu(self, x: Array) -> Array:
        return self.jax.nn.relu(x)

    def gelu(self, x: Array) -> Array:
        return self.jax.nn.gelu(x)

    def softmax(self, x: Array) -> Array:
        return self.jax.nn.softmax(x)

    def matmul(self, a: Array, b: Array) -> Array:
        return a @ b

    def conv2d(self, x: Array, weights: Array, stride: int, padding: int, groups: int) -> Array:
        return self.jax.lax.conv_general_dilated(
            x, weights, (stride, stride), ((padding, padding),) * 2, feature_group_count=groups
        )


class CudavecCalls(NumPyCalls):
    def largest(self, x: Array, count: int) -> Array:
        return self.xp.topk(x, count).values

    def argsort(self, x: Array) -> Array:
        return self.xp.argsort(x)

    def unique_counts(self, x: Array) -> Array:
        return self.xp.unique_counts(x).counts

    def relu(self, x: Array) -> Array:
        return self.xp.relu(x)

    def dense_gelu(self, x: Array, weights: Array, bias: Array) -> Array:
        return self.xp.linear(x, weights.mT, bias, "gelu_tanh")

    def attention(self, queries: Array, keys: Array, values: Array) -> Array:
        return self.xp.scaled_dot_product_attention(queries, keys, values)

    def matmul(self, a: Array, b: Array) -> Array:
        return a @ b

    def conv2d(self, x: Array, weights: Array, stride: int, padding: int, groups: int) -> Array:
        return self.xp.conv2d(x, weights, stride=stride, padding=padding, groups=groups)
