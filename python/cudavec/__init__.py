"""GPU arrays that fuse, in the form of the Python Array API standard."""

import math as _math
from typing import TYPE_CHECKING as _TYPE_CHECKING

from . import fft, linalg, optim
from ._described import attach as _attach
from ._dtypes import bool_ as bool
from ._library import version as __version__

# fmt: off
from ._array import Array
from ._compile import compile
from ._creation import (
    angle_ramp, arange, coordinate_ramp, diag_embed, empty, empty_like, eye, full, full_like,
    linspace, manual_seed, meshgrid, one_hot, ones, ones_like, radius_ramp, rand, randint, randn,
    randperm, seed, tril, triu, zeros, zeros_like,
)
from ._devices import Device
from ._dtypes import (
    DType, bfloat16, complex128, complex64, float16, float32, float64, int16, int32, int64, int8,
    isdtype, uint16, uint32, uint64, uint8,
)
from ._elementwise import (
    abs, acos, acosh, add, asin, asinh, atan, atan2, atanh, bitwise_and, bitwise_invert,
    bitwise_left_shift, bitwise_or, bitwise_right_shift, bitwise_xor, ceil, clip, conj, copysign,
    cos, cosh, divide, equal, exp, expm1, floor, floor_divide, greater, greater_equal, hardshrink,
    hardshrink_backward, hypot, imag, isclose, isfinite, isinf, isnan, less, less_equal, log, log10,
    log1p, log2, logaddexp, logical_and, logical_not, logical_or, logical_xor, maximum, minimum,
    multiply, mvlgamma, nan_to_num, negative, nextafter, not_equal, positive, pow, real, reciprocal,
    remainder, round, sign, signbit, sin, sinh, sqrt, square, subtract, tan, tanh, trunc, where,
)
from ._exchange import from_dlpack
from ._files import (
    list_safetensors, load, load_csv, load_image, load_safetensors, save, save_csv, save_image,
    save_safetensors,
)
from ._gradient import custom_gradient, grad, value_and_grad, vjp
from ._host import asarray
from ._indexing import add_at, fill_diagonal, put, put_along_axis, take, take_along_axis
from ._kernels import elementwise_kernel, raw_kernel
from ._manipulation import (
    as_strided, broadcast_arrays, broadcast_shapes, broadcast_to, concat, expand_dims, flip,
    moveaxis, pad, permute_dims, rename, repeat, reshape, roll, split, squeeze, stack, tile,
    unstack,
)
from ._order import (
    argsort, bincount, histogram, isin, kthvalue, median_low, mode, nonzero, searchsorted, sort,
    topk, unique_all, unique_counts, unique_inverse, unique_values,
)
from ._plugins import load_plugin
from ._products import (
    conv1d, conv2d, conv3d, convolve, correlate, cyclic_hessian, einsum, matmul, matrix_transpose,
    tensordot, vecdot,
)
from ._runtime import (
    assign_all, cpu_reason, default_device, default_dtype, dependency_path, device_name,
    device_property, eval, explain, fusion_enabled, get_rng_state, gpu_count, is_pending,
    memory_in_use, memory_limit, memory_peak, pin_memory, read_counter, reset_memory_peak,
    set_default_device, set_default_dtype, set_fusion, set_memory_limit, set_rng_state,
    set_tf32, shares_storage, sync, tf32_enabled, trim_memory,
)
from ._scope import keep, scope
from ._statistics import (
    all, allclose, aminmax, any, argmax, argmin, array_equal, count_nonzero, cummax, cummin,
    cumulative_prod, cumulative_sum, diff, log_softmax, logcumsumexp, logsumexp, masked_max,
    masked_min, max, mean, min, nanmean, nansum, prod, softmax, std, sum, var,
)
from ._tree import named_arrays
from ._types import __array_namespace_info__, astype, can_cast, finfo, iinfo, result_type
# fmt: on

__array_api_version__ = "2025.12"
e, inf, nan, pi = _math.e, _math.inf, _math.nan, _math.pi
newaxis = None

_attach(globals())
if _TYPE_CHECKING:
    from collections.abc import Callable

    from ._described_main import *  # noqa: F403

    # A checkout has no stubs, which the build writes.
    def __getattr__(name: str) -> Callable[..., Array]:
        raise AttributeError(name)
