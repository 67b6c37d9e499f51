"""Every cv_* function, with each of its arguments bad in turn, and without some of its results."""

import ctypes
import itertools
import re
from ctypes import byref, c_bool, c_char_p, c_int32, c_int64, c_void_p

import pytest
from ordinary_calls import (
    CPU,
    DEFAULT_DEVICE,
    DESCRIBED,
    FLOAT64,
    FUNCTIONS,
    NEED_A_GPU,
    NEED_A_PACK,
    PARAMETERS,
    UNTOUCHED,
    Call,
    Released,
    library,
    optional_results,
    ordinary,
)

library.cv_declarations.restype = c_char_p
# Besides those that have NULL as their default.
MAY_BE_NULL = {"cv_stream_signal": "stream", "cv_stream_wait": "stream", "cv_wrap": "context"}
MAY_BE_NULL["cv_interpolate"] = "scale_factor"  # which is empty beside a size


def may_be_null(function, name):
    parameter = PARAMETERS[function][name]
    by_default = parameter.get("default", 0) is None and parameter["role"] != "axes"
    return by_default or name in [*optional_results(function), MAY_BE_NULL.get(function)]


def refused_values(function, name, kind, value):
    """Values that no call may accept."""
    if kind.endswith("*"):
        if not may_be_null(function, name):
            yield None
        if kind == "cv_array**" and value is not UNTOUCHED:
            yield from ([value[0], None], [value[0], Released(value[1])])
        if kind == "cv_array*":
            yield Released(value)
        if name == "shape":
            yield from ([2, -7], [2**62, 2**62])
        if name == "axes":
            yield from ([0, 9], [0, -9])
        if name == "subscripts":
            yield from ([99, *value[1:]], [4, *value[1:]], [2, *value[1:]], [3, *value[1:]])
    elif kind.startswith("cv_") and kind != "cv_deleter":
        yield from (99, -7)
    elif name.endswith("count") or name in ("ndim", "bytes", "row", "rows", "columns", "length"):
        yield from (-7, -(2**63))
    elif name.startswith("axis") or name in ("origin", "position", "first", "last", "from", "to"):
        yield from (9, -9)


def extreme_values(name, kind, value):
    """Values that a call may accept or refuse, but must survive."""
    extremes = [-(2**63), -1, 2**63 - 1]
    if kind == "int64_t" and name != "ndim" and not name.endswith("count"):
        yield from extremes
    elif kind == "int64_t*" and value is not UNTOUCHED:
        yield from ([extreme] * len(value) for extreme in extremes)
        yield from ([*value[:-1], extreme] for extreme in extremes)
    elif kind == "double":
        yield from (float("nan"), float("inf"), -1e308)
    elif kind == "cv_array*":
        yield from (1.0, ((), 0), ((0, 2), FLOAT64), ((1,) * 32, 14))


def assert_no_memory_is_held():
    for device in (DEFAULT_DEVICE, CPU):
        in_use = c_int64(-1)
        library.cv_memory_in_use(byref(in_use), device)
        assert in_use.value == 0


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("function", FUNCTIONS)
def test_bad_arguments(function):
    values = ordinary(function)
    call = Call(function, values)
    if function not in NEED_A_PACK and (function not in NEED_A_GPU or library.cv_gpu_count() > 0):
        assert call.status == 0, call.error
    faults = []
    # A row of the table reports in its own name.
    prefix = (f"{function}: ", "cv_add: ") if function == "cv_elementwise" else f"{function}: "
    for name, kind in FUNCTIONS[function].items():
        refused = list(refused_values(function, name, kind, values[name]))
        for bad in [*refused, *extreme_values(name, kind, values[name])]:
            print(name, bad, flush=True)
            call = Call(function, values | {name: bad})
            if call.status == 0 and bad in refused:
                faults.append(f"{name} = {bad} is accepted")
            if call.status != 0 and not (call.error.startswith(prefix) and call.untouched):
                faults.append(f"{name} = {bad}: {call.error!r}, untouched: {call.untouched}")
    assert not faults, "\n".join(faults)
    assert_no_memory_is_held()


def result_values(function, names):
    """An inspection that gives the text of each array among these results, or else its bytes."""

    def value(name, result):
        if FUNCTIONS[function][name] != "cv_array**":
            return result.raw
        text = c_char_p()
        assert library.cv_to_text(byref(text), c_void_p.from_buffer(result)) == 0
        copy = text.value
        library.cv_free_text(text)
        return copy

    return lambda arguments: {name: value(name, arguments[name]) for name in names}


class UnevenCall(Call):
    """Its matrices of floats differ from place to place, so that results can be told apart."""

    def array(self, value):
        if value != ((2, 2), FLOAT64):
            return super().array(value)
        handle, data = c_void_p(), (ctypes.c_double * 4)(3, 1, 1, -2.5)
        layout = (c_int64 * 2)(2, 2), c_int64(2), FLOAT64, 0, DEFAULT_DEVICE
        assert library.cv_from_host(byref(handle), data, c_int64(32), *layout) == 0
        self.handles.append(handle)
        return handle


@pytest.mark.parametrize("function", [*filter(optional_results, FUNCTIONS)])
def test_any_of_several_results_may_be_null(function):
    names, values = optional_results(function), ordinary(function)
    whole = UnevenCall(function, values, result_values(function, names))
    assert whole.status == 0, whole.error
    for count in range(len(names)):
        for wanted in itertools.combinations(names, count):
            unwanted = dict.fromkeys(set(names) - set(wanted))
            call = UnevenCall(function, values | unwanted, result_values(function, wanted))
            assert call.status == 0, call.error
            assert call.seen == {name: whole.seen[name] for name in wanted}
    assert_no_memory_is_held()


@pytest.mark.parametrize(
    ("function", "unwanted"),
    [("cv_qr", "q"), ("cv_unique_all", "inverse"), ("cv_histogram", "counts")],
)
def test_a_null_result_saves_work(function, unwanted):
    library.cv_read_counter.restype = c_int64
    launches = [library.cv_read_counter(0)]
    for values in (ordinary(function), ordinary(function) | {unwanted: None}):
        assert UnevenCall(function, values).status == 0
        launches.append(library.cv_read_counter(0))
    assert launches[2] - launches[1] < launches[1] - launches[0]


OPERATIONS = [name for name in FUNCTIONS if DESCRIBED[name]["kind"] == "operation"]


@pytest.mark.parametrize("function", [name for name in OPERATIONS if not DESCRIBED[name]["view"]])
def test_only_views_share_storage(function):
    def shares(arguments):
        roles = {name: it["role"] for name, it in PARAMETERS[function].items()}
        arrays = [name for name in roles if FUNCTIONS[function][name] == "cv_array**"]
        results = [c_void_p.from_buffer(arguments[it]) for it in arrays if roles[it] == "result"]
        operands = [arguments[name] for name in roles if roles[name] == "operand"]
        return any(itertools.starmap(shares_storage, itertools.product(results, operands)))

    shares_storage = library["cv_shares_storage"]
    shares_storage.restype = c_bool
    call = Call(function, ordinary(function), shares)
    assert function in NEED_A_GPU if call.status else not call.seen


def test_no_function_is_missed():
    declared = re.findall(r"cv_status\s+(cv_\w+)", library.cv_declarations().decode())
    # tests/standard/test_dlpack.c has the bad arguments of those that take a tensor.
    # tests/plugins/test_calls.c has those of the functions for plugins.
    # tests/gradients/test_c.c has those of tapes, programs and runs.
    elsewhere = "_dlpack|_plugin|_tape_|_program_|^cv_run_|custom_gradient"
    assert list(FUNCTIONS) == [name for name in declared if not re.search(elsewhere, name)]
    assert FUNCTIONS["cv_add"] == {"result": "cv_array**", "a": "cv_array*", "b": "cv_array*"}


@pytest.mark.parametrize(
    ("function", "arguments", "kind", "answer"),
    [(name, [None], c_int64, -1) for name in ("cv_ndim", "cv_numel", "cv_storage_offset")]
    + [(name, [None], c_void_p, None) for name in ("cv_shape", "cv_strides")]
    + [(name, [None], c_bool, False) for name in ("cv_is_pending", "cv_is_pinned")]
    + [
        ("cv_dtype_of", [None], c_int32, -1),
        ("cv_device_of", [None], c_int32, DEFAULT_DEVICE),
        ("cv_is_contiguous", [None, 0], c_bool, False),
        ("cv_shares_storage", [None, None], c_bool, False),
        ("cv_axis_name", [None, c_int64(0)], c_void_p, None),
        ("cv_dtype_name", [99], c_void_p, None),
        ("cv_dtype_size", [-1], c_int64, 0),
        ("cv_dtype_kind", [15], c_int32, -1),
        ("cv_can_cast", [99, -7], c_bool, False),
        ("cv_read_counter", [99], c_int64, -1),
        ("cv_read_counter", [-1], c_int64, -1),
        ("cv_dependency_name", [c_int64(-1)], c_void_p, None),
        ("cv_elementwise_name", [c_int64(-1)], c_void_p, None),
        ("cv_elementwise_arity", [c_int64(2**62)], c_int64, 0),
        ("cv_retain", [None], None, None),
        ("cv_release", [None], None, None),
        ("cv_free_text", [None], None, None),
        ("cv_gc_free", [None], None, None),
        ("cv_gc_due", [None, None, c_int64(2**62)], c_int32, 0),
        ("cv_gc_done", [None, 1, c_int64(2**62), c_int64(2**62)], c_int32, 0),
        ("cv_python_eval", [None, None], c_int32, 1),
    ],
)
def test_functions_without_a_status(function, arguments, kind, answer):
    call = library[function]
    call.restype = kind
    assert call(*arguments) == answer
