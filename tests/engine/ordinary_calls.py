"""A call that works, of every cv_* function that gives a status.

The functions and their parameters come from cv_describe(). A new function whose parameters need
other values than the usual ones for their names gets a row in OWN.
"""

import ctypes
import json
import os
import re
from ctypes import byref, c_bool, c_char_p, c_double, c_int32, c_int64, c_uint64, c_void_p
from dataclasses import dataclass
from pathlib import Path

library = ctypes.CDLL(os.environ["CUDAVEC_LIBRARY"])
library.cv_describe.restype = library.cv_last_error.restype = c_char_p
DESCRIBED = {it["name"]: it for it in json.loads(library.cv_describe())["functions"]}
PARAMETERS = {
    name: {parameter["name"]: parameter for parameter in it["parameters"]}
    for name, it in DESCRIBED.items()
    if it["returns"] == "cv_status"
    and "DLManaged" not in str(it["parameters"])
    and not re.search("_(plugin|tape|program)_?|^cv_run_|custom_gradient", name)
}
FUNCTIONS = {
    function: {name: re.sub(r"const|\s", "", it["type"]) for name, it in parameters.items()}
    for function, parameters in PARAMETERS.items()
}
SCALARS = {"int64_t": c_int64, "uint64_t": c_uint64, "double": c_double, "bool": c_bool}
DEFAULT_DEVICE, CPU, INT64, FLOAT64 = -2, -1, 4, 12
UNTOUCHED = b"\xa5" * 64

# Arrays are given as (shape, type) and hold ones; a float is a host scalar.
MATRIX, VECTOR, SINGLE = ((2, 2), FLOAT64), ((2,), FLOAT64), ((1,), FLOAT64)
SQUARE_OF_1 = ((1, 1), FLOAT64)
POSITIONS, INTEGERS = ((2,), INT64), ((2, 2), INT64)
CUBE = ((2, 2, 2), FLOAT64)
WINDOW = {"bias": VECTOR, "groups": 1, "stride": [1], "padding": [0], "dilation": [1]}
WINDOW |= {"output_padding": [0], "output_padding_count": 1, "kernel_size": [2], "kernel_count": 1}
BY_TYPE = {
    "cv_array*": MATRIX,
    "cv_dtype": FLOAT64,
    "cv_device": DEFAULT_DEVICE,
    "double": 1.0,
    "bool": False,
    "cv_deleter": None,
}
BY_NAME = {
    "shape": [2, 2],
    "ndim": 2,
    "strides": [2, 1],
    "axes": [1, 0],
    "count": 2,
    "axis2": 1,
    "length": 2,
    "lengths": [2, 2],
    "length_count": 2,
    "stride_count": 1,
    "padding_count": 1,
    "dilation_count": 1,
    "k": 1,
    "arrays": [MATRIX, MATRIX],
    "operands": [MATRIX, MATRIX],
    "destinations": [MATRIX, MATRIX],
    "sources": [MATRIX, MATRIX],
    "value": 1.0,
    "positions": INTEGERS,
    "subscripts": [0] * 10,
    "bytes": 32,
    "data": [0] * 4,
    "path": "arguments.npy",
    "stream": None,
    "context": None,
}
OWN = {
    "cv_parse_dtype": {"name": "float32"},
    "cv_add_dependency_folder": {"path": os.path.abspath("absent")},
    "cv_bincount": {"x": POSITIONS, "weights": VECTOR},
    "cv_conv2d": {"x": ((2, 2, 2), FLOAT64), "weight": ((2,) * 4, FLOAT64), "bias": VECTOR}
    | {"stride": [1], "padding": [1], "dilation": [1], "groups": 1},
    "cv_conv1d cv_conv_transpose1d": {"x": CUBE, "input": CUBE, "weight": CUBE} | WINDOW,
    "cv_conv_transpose2d": {"input": CUBE, "weight": ((2,) * 4, FLOAT64)} | WINDOW,
    "cv_conv3d cv_conv_transpose3d": dict.fromkeys(["x", "input", "weight"], ((2,) * 5, FLOAT64))
    | WINDOW,
    **{
        " ".join(
            f"cv_{kind}_pool{rank}d" for kind in "max avg adaptive_max adaptive_avg".split()
        ): (WINDOW | {"input": ((2,) * (rank + 1), FLOAT64), "output_size": [3], "count": 1})
        for rank in (1, 2, 3)
    },
    "cv_interpolate": {"input": CUBE, "size": [3], "size_count": 1, "scale_factor": [1.0]},
    "cv_grid_sample": dict.fromkeys(["input", "grid"], ((2,) * 4, FLOAT64)) | {"mode": 3},
    "cv_linear": {"bias": VECTOR},
    "cv_embedding": {"input": POSITIONS, "padding_idx": ((), INT64)},
    "cv_scaled_dot_product_attention": {"value": MATRIX, "dropout_p": 0.0, "scale": 0.5},
    "cv_dropout": {"p": 0.5},
    "cv_layer_norm": {"normalized_shape": [2, 2]},
    "cv_rms_norm": {"normalized_shape": [2, 2], "eps": 0.5},
    "cv_group_norm cv_batch_norm": {"num_groups": 1}
    | dict.fromkeys(["weight", "bias", "running_mean", "running_var"], VECTOR),
    "cv_cross_entropy": {"target": POSITIONS, "weight": VECTOR},
    "cv_sgd_step cv_adamw_step": {"steps": ((), INT64), "lr": 0.5, "beta1": 0.5, "beta2": 0.5}
    | dict.fromkeys(["parameters", "velocities", "means", "squares", "gradients"], [MATRIX] * 2),
    "cv_bmm": {"a": CUBE, "b": CUBE},
    "cv_einsum": {"equation": "ij,jk"},
    "cv_quantile cv_nanquantile": {"q": 0.3},
    "cv_cov": {"fweights": POSITIONS, "aweights": VECTOR},
    "cv_interp": {"xp": VECTOR, "fp": VECTOR, "left": 1.0, "right": 1.0},
    "cv_gradient cv_trapezoid": {"spacing": 0.5, "edge_order": 1},
    "cv_multinomial": {"num_samples": 1},
    "cv_random_binomial": {"trials": INTEGERS},
    "cv_histogram": {"bins": 2, "range": [0.0, 2.0]},
    "cv_histogram_between": {"edges": VECTOR},
    "cv_pinverse cv_matrix_rank cv_lstsq": {"rtol": 0.5},
    "cv_searchsorted": {"sorter": INTEGERS},
    "cv_solve cv_inverse cv_cholesky": {"a": SQUARE_OF_1, "b": SINGLE, "x": SQUARE_OF_1},
    "cv_arange cv_linspace": {"start": 0.0, "stop": 2.0, "step": 1.0},
    "cv_dependency_path": {"name": "cudart"},
    "cv_dot cv_vdot cv_outer": {"a": VECTOR, "b": VECTOR},
    "cv_elementwise_kernel": {"code": "a + b", "preamble": " ", "names": ["a", "b"]},
    "cv_raw_kernel": {"source": 'extern "C" __global__ void f(void *, void *) {}', "name": "f"}
    | {"arguments": [MATRIX] * 2, "grid": [1], "grid_count": 1, "block": [1], "block_count": 1},
    "cv_list_safetensors cv_load_safetensors cv_save_safetensors": {"names": ["a", "b"]}
    | {"metadata": ["key", "value"], "metadata_count": 2, "path": "arguments.safetensors"},
    "cv_load_image cv_save_image": {"path": "arguments.png", "low": 0.0, "high": 1.0, "quality": 9},
    "cv_find_axis": {"name": "rows"},
    "cv_gcd cv_lcm cv_bitwise_and cv_bitwise_or cv_bitwise_xor cv_bitwise_not"
    " cv_bitwise_left_shift cv_bitwise_right_shift": {"a": INTEGERS, "b": INTEGERS, "x": INTEGERS},
    "cv_index_select": {"positions": POSITIONS},
    "cv_item_bool cv_item_int cv_item_uint cv_item_float cv_item_complex": {"x": SINGLE},
    "cv_masked_sum cv_masked_max cv_masked_min": {"mask": ((2, 2), 0)},
    "cv_meshgrid": {"vectors": [VECTOR, VECTOR]},
    "cv_mv": {"vector": VECTOR},
    "cv_mvlgamma": {"p": 1},
    "cv_nan_to_num": {"nan": 1.0, "posinf": 1.0, "neginf": 1.0},
    "cv_one_hot": {"labels": POSITIONS, "classes": 2},
    "cv_pack_write": {"architectures": "sm_90"},
    "cv_pad": {"widths": [1, 1]},
    "cv_parse_device": {"text": "cpu"},
    "cv_prelu cv_prelu_backward": {"weight": VECTOR},
    "cv_randint cv_randint_like": {"high": 5},
    "cv_random_integers": {"low": ((), INT64), "high": ((), INT64)},
    "cv_put_bounded": {"positions": POSITIONS},
    "cv_load_csv cv_save_csv": {"names": ["a", "b"], "separator": ",", "decimal": "."},
    "cv_rename": {"names": ["a", "b"]},
    "cv_repeat": {"repeats": [1, 2]},
    "cv_repeat_interleave": {"repeats": ((), INT64)},
    "cv_roll": {"shifts": [1, 1], "shift_count": 2},
    "cv_scalar_bool cv_scalar_int cv_scalar_uint": {"value": 1},
    "cv_set_memory_limit": {"bytes": 0},
    "cv_split": {"sizes": [1, 1]},
    "cv_take_bounded": {"bounds": 3, "fill": 1.0},
    "cv_tensordot": {"a_axes": [0], "a_count": 1, "b_axes": [1], "b_count": 1},
    "cv_cross": {"a": ((3,), FLOAT64), "b": ((3,), FLOAT64)},
    "cv_unflatten": {"sizes": [1, 2]},
    "cv_wrap": {"device": CPU},
}
# Without a GPU these refuse even ordinary arguments.
NEED_A_GPU = {"cv_pin_memory", "cv_dependency_path", "cv_elementwise_kernel", "cv_raw_kernel"}
# So do these without a pack. tests/cuda_host gives them one.
NEED_A_PACK = {"cv_pack_path", "cv_pack_add", "cv_pack_write"}


def is_result(function, name):
    role = PARAMETERS[function][name]["role"]
    return role in ("result", "results") or (function, name) == ("cv_to_host", "data")


def optional_results(function):
    names = [name for name, it in PARAMETERS[function].items() if it["role"] == "result"]
    return names if len(names) > 1 else []


def ordinary(function):
    own = {k: v for names, row in OWN.items() if function in names.split() for k, v in row.items()}
    values = {
        name: UNTOUCHED
        if is_result(function, name)
        else own.get(name, BY_NAME.get(name, BY_TYPE.get(kind, 0)))
        for name, kind in FUNCTIONS[function].items()
    }
    if function == "cv_elementwise":
        library.cv_elementwise_name.restype = c_char_p
        rows = (row for row in range(999) if library.cv_elementwise_name(c_int64(row)) == b"add")
        values["row"] = next(rows)
    return values


@dataclass
class Released:
    """An array like that one, whose scope has ended."""

    like: tuple

    def __post_init__(self):
        if isinstance(self.like, float):
            self.like = ((), FLOAT64)


def begin_scope():
    scope = c_int64()
    assert library.cv_scope_begin(byref(scope)) == 0
    return scope


class Call:
    """One call, with the handles that it needs. `inspect` sees its arguments before their end."""

    def __init__(self, function, values, inspect=None):
        self.handles = []
        kinds = FUNCTIONS[function]
        arguments = {name: self.convert(kinds[name], value) for name, value in values.items()}
        self.prepare(function, arguments)
        library.cv_clear_error()
        self.status = self.invoke(function, arguments)
        self.error = library.cv_last_error().decode(errors="replace")
        results = {name: arguments[name] for name in values if values[name] is UNTOUCHED}
        self.untouched = all(result.raw == UNTOUCHED for result in results.values())
        if self.status == 0:
            self.seen = inspect and inspect(arguments)
            self.collect(function, arguments, results)
        for handle in self.handles:
            library.cv_release(handle)

    def invoke(self, function, arguments):
        return getattr(library, function)(*arguments.values())

    def array(self, value):
        handle = c_void_p()
        if isinstance(value, Released):
            scope = begin_scope()
            handle = self.array(value.like)
            assert library.cv_scope_end(scope) == 0
            return handle
        if isinstance(value, float):
            assert library.cv_scalar_float(byref(handle), c_double(value)) == 0
        elif value is not None:
            shape = (c_int64 * len(value[0]))(*value[0])
            ndim = c_int64(len(shape))
            assert library.cv_ones(byref(handle), shape, ndim, value[1], 0, DEFAULT_DEVICE) == 0
        self.handles.append(handle)
        return handle

    def convert(self, kind, value):
        if value is UNTOUCHED:
            return ctypes.create_string_buffer(UNTOUCHED, len(UNTOUCHED))
        if value is None or isinstance(value, str):
            return value and value.encode()
        if kind == "cv_array*":
            return self.array(value)
        if kind == "cv_array**":
            return (c_void_p * len(value))(*map(self.array, value))
        if kind == "char**":
            return (c_char_p * len(value))(*(name.encode() for name in value))
        if isinstance(value, list):
            return ((c_double if kind == "double*" else c_int64) * len(value))(*value)
        return SCALARS.get(kind, c_int32)(value)

    def prepare(self, function, arguments):
        x = arguments.get("x")
        # These two fail for a bad x, which then goes to the function as it is.
        if function == "cv_unborrow":
            library.cv_borrow(byref(c_void_p()), x)
        if function == "cv_find_axis":
            named, names = self.array(None), self.convert("char**", ["rows", ""])
            if library.cv_rename(byref(named), x, names, c_int64(2)) == 0:
                arguments["x"] = named
        if function == "cv_scope_end" and arguments["scope"].value == 0:
            arguments["scope"] = begin_scope()
        if function in ("cv_list_safetensors", "cv_load_safetensors"):
            assert Call("cv_save_safetensors", ordinary("cv_save_safetensors")).status == 0
        if function == "cv_load_image":
            Call("cv_save_image", ordinary("cv_save_image"))
        if function == "cv_load":
            assert library.cv_save(BY_NAME["path"].encode(), self.array(MATRIX)) == 0
        if function == "cv_load_csv":
            Path(BY_NAME["path"]).write_text("a,b\n1,2\n")

    def collect(self, function, arguments, results):
        for name, result in results.items():
            if FUNCTIONS[function][name] == "cv_array**":
                count = arguments["count"].value if name == "results" else 1
                self.handles += map(c_void_p, (c_void_p * count).from_buffer(result))
        if function == "cv_assign_move":
            self.handles = [h for h in self.handles if h is not arguments["source"]]
        if function == "cv_scope_begin":
            library.cv_scope_end(c_int64.from_buffer(results["scope"]))
        if function == "cv_gc_new":
            library.cv_gc_free(c_void_p.from_buffer(results["policy"]))
        if function == "cv_to_text":
            library.cv_free_text(c_void_p.from_buffer(results["text"]))
        if function == "cv_set_memory_limit":
            library.cv_set_memory_limit(DEFAULT_DEVICE, c_int64(0))
