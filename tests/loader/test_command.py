"""The cudavec command, as a user runs it."""

import ctypes
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

COMMAND = Path(os.environ["CUDAVEC_BUILD_DIR"], "bin", "cudavec")
LIBRARY = Path(os.environ["CUDAVEC_LIBRARY"])
SAMPLE = shlex.join(
    ["--library", os.environ["SAMPLE_LIBRARY"], "--declarations", os.environ["SAMPLE_DECLARATIONS"]]
)


def run(line, status=0, command=COMMAND, **options):
    """The output of a success, or the messages of a failure."""
    done = subprocess.run(
        [command, *shlex.split(line)], capture_output=True, encoding="utf-8", check=False, **options
    )
    assert done.returncode == status, done.stdout + done.stderr
    return (done.stderr + done.stdout if status else done.stdout).strip()


def declarations():
    function = ctypes.CDLL(str(LIBRARY)).cv_declarations
    function.restype = ctypes.c_char_p
    return function().decode()


def test_version_is_the_librarys():
    assert run("--version") == "cudavec " + run("call cv_version")


def test_examples_in_the_manual_run():
    manual = (Path(__file__).parents[2] / "docs/loader.md").read_text(encoding="utf-8")
    examples = re.findall(r"^\$ cudavec (.*)\n([^$`]*)", manual, re.MULTILINE)
    assert examples
    for line, printed in examples:
        assert run(line) == printed.strip()
    (copy,) = re.findall(r"`cudavec (call CudaMemcpy .*)`", manual)
    assert run(copy) == "dst = [1, 2]"


def test_examples_in_the_help_run():
    examples = re.findall(r"^  cudavec (.*)", run("--help"), re.MULTILINE)
    matmul, add, frexp = (run(example) for example in examples)
    assert re.search(r"\b3\b.*\b7\b", matmul)
    assert add == "out = [11, 22, 33]"
    assert frexp == "0.75\ne = 6"


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("", 2, "Usage: cudavec"),
        ("frob", 2, "unknown command 'frob'"),
        ("info --frob", 2, "unknown option '--frob'"),
        ("info extra", 2, "usage: cudavec info"),
        ("call", 2, "usage: cudavec call NAME"),
        ("info --library", 2, "--library needs a value"),
        ("info --library=a --library=b", 2, "given twice"),
        ("info --declare a --declarations b", 2, "not both"),
        ("info --library /no/such.so", 1, "cannot open the library '/no/such.so'"),
        ("exports --library libm.so.6", 1, "has no cv_declarations"),
        ("exports --declarations /no/such.h", 1, "cannot read '/no/such.h'"),
        ("exports --declarations /dev/zero", 1, "longer than the limit"),
        ("exports --declare 'int f(x);'", 1, "line 1, column 7: unknown type 'x'"),
        ("exports no_such_name", 1, "no function has 'no_such_name'"),
        (f"{SAMPLE} selftest", 1, "this needs libcudavec"),
        ("call cv_frob", 2, "no function 'cv_frob' is declared"),
        ("call cv_add 1", 2, "expected 2 arguments after the results, got 1"),
        ("call cv_neg [[1,2],[3]]", 2, "one length at each depth"),
        ("call cv_neg int8:[300]", 2, "300 does not fit"),
        ("call cv_neg [1+2x,1i]", 2, "expected a complex number"),
        ("call cv_neg " + "[" * 33 + "]" * 33, 2, "at most 32 axes"),
        ("call cv_zeros [2] 3 auto row_major cpu", 2, "it has 1 elements, but ndim is 3"),
        ("call cv_device_name tpu", 2, "tpu"),
        ("call cv_free_text out", 2, "only the library's own text"),
        ("call CudaMemcpy [1] null 8 0", 2, "values with a type"),
        ("call CudaMemcpy int8:out:2 int8:[1,2] 3 0", 2, "it has 2 bytes, but bytes is 3"),
        ("call cv_add [1,2] [1,2,3]", 1, "cv_add: shapes"),
        ("call Cuda_Neg 0 3 [1,2] out:3", 1, "Cuda_Neg"),
    ],
)
def test_failures(line, status, message):
    assert message in run(line, status)


@pytest.mark.parametrize(
    ("line", "output"),
    [
        ("weigh 1 2 3 4 5 6 7 8 9 1", "1234567891"),
        ("same_int64 -9223372036854775807", "-9223372036854775807"),
        ("same_uint64 0xffffffffffffffff", "18446744073709551615"),
        ("same_int8 SAMPLE_RANK", "5"),
        ("same_float 0.1", "0.1"),
        ("same_float -inf", "-inf"),
        ("negate false", "true"),
        ("same_colour GREEN", "GREEN"),
        ("same_colour pale_blue", "PALE_BLUE"),
        ("same_pointer null", "null"),
        ("weigh_structs 1 {2,0,0,0,3} {s=[4,0,0,0,5]} {{6,0,0,0,7}} 8", "12345678"),
        ("reverse_shape [1,2,3,4,5]", "{s=[5, 4, 3, 2, 1]}"),
        (
            "rename_box '{corners=[{1, 2}, {y=4}], 7, note=two words}' -- --é",
            "{name=--é, corners=[{x=1, y=2}, {x=0, y=4}], id=7, is_open=false, note=two words}",
        ),
        ("sum_x [{1,2},{x=10}] 2", "11"),
        ("sum_nodes {1,next={2,null}}", "3"),
        ("scan_shape [2,3,1,1,4] out out:2", "product = 24\nends = [2, 4]"),
        ("double_all [[1,2],[3,4]] 3", "values = [2, 4, 6, 4]"),
        ("total_length [one,three] 2", "8"),
    ],
)
def test_calls_of_a_foreign_library(line, output):
    assert run(f"{SAMPLE} call {line}") == output


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("same_int8 128", "same_int8: argument 1 (int8_t value): 128 does not fit in 'int8_t'"),
        ("same_int64 9223372036854775808", "does not fit"),
        ("same_uint64 18446744073709551616", "does not fit"),
        ("same_int64 1.5", "expected an integer, got '1.5'"),
        ("same_int64 ''", "column 1: expected a value"),
        ("same_float 1e39", "does not fit"),
        ("same_float [1]", "expected a number, got a list"),
        ("negate yes", "expected true or false"),
        ("same_colour blue", "could be PALE_BLUE or DARK_BLUE"),
        ("same_colour pink", "no constant of 'colour'"),
        ("negate", "expected 1 argument, got 0: bool negate(bool value)"),
        ("reverse_shape {1,2}", "expected 5 elements, got 2"),
        ("swap_point {z=1}", "'point' has no field 'z'"),
        ("swap_point {1,2,3}", "no field after 'y'"),
        ("scan_shape [1] out out", "expected 5 elements, got 1"),
        ("double_all [1,2 2", "column 5: expected ',' or ']'"),
        ("double_all [1]] 1", "column 4: expected the end"),
        ("double_all float:[1] 1", "can precede a list"),
        ("double_all float32:[1] 1", "expected 'int32_t' values, not float32"),
        ("double_all out:4000000000 1", "at most 1073741824 bytes"),
        ("double_all out: 1", "expected an integer"),
        ("double_all " + "[" * 1000 + " 1", "nested too deep"),
        ("sum_x out 1", "this is an input"),
        ("counter_next 4096", "expected null"),
        ("never_defined", "does not export it"),
    ],
)
def test_wrong_arguments(line, message):
    assert message in run(f"{SAMPLE} call {line}", 2)


@pytest.mark.parametrize(
    ("line", "output"),
    [
        ("Matrix_convolution [1,2,3,4] 2 2 2 [1,10] 2 1 2 1 1 out:2 1 null", "out = [21, 43]"),
        ("VectorPacked_aypb_f32 2 [10,0.25] 3 2 null", "y = [23, 3.5]"),
        ("Cuda_Matmul 0 0 [[1,2],[3,4]] [1,1] out:2 2 1 2 0 0 0", "c = [3, 7]"),
        ("cv_item_int int64:[9007199254740993]", "value = 9007199254740993"),
        ("cv_item_complex complex64:[1-2i]", "real = 1\nimag = -2"),
        ("cv_promote_types int8 uint8", "dtype = CV_INT16"),
        ("cv_result_type [float16:[1],2.5] 2", "dtype = CV_FLOAT16"),
        ("cv_shape [[1,2,3],[4,5,6]]", "[2, 3]"),
        ("cv_to_host uint8:out:4 4 uint8:[[1,2],[3,4]] column_major", "data = [1, 3, 2, 4]"),
    ],
)
def test_calls_of_cudavec(line, output):
    assert run(f"call {line}") == output


@pytest.mark.parametrize(
    ("line", "label", "expected"),
    [
        ("cv_add out int8:[1,2] 3", "result", "int8:[4,5]"),
        ("cv_sum [[1,2],[3,4]] [0] 1 false auto", "result", "[4,6]"),
        ("cv_index [5,6,7] [{array,array=int32:[2,0]}] 1 0", "result", "[7,5]"),
        ("cv_assign_move [1,2] [3,4]", "destination", "[3,4]"),
        ("cv_split out:2 [1,2,3] [1,2] 2 0", "results[1]", "[2,3]"),
    ],
)
def test_arrays_are_printed(line, label, expected):
    text = run(f"call cv_to_text {expected}").removeprefix("text = ")
    assert f"{label} =\n{text}" in run(f"call {line}")


def test_a_volumes_shape_is_as_long_as_its_rank_needs():
    call = "call CUDAarr_times_const_scramble [1,2,3,4] 1 out:4"
    assert "it has 1 elements, but rank is 3" in run(f"{call} [2] 3", 2)
    assert run(f"{call} [2] 1") == run(f"{call} [2,1,1] 5") == "0\nout = [3, 4, 1, 2]"


def test_arrays_come_from_files(tmp_path):
    run("call cv_save 'a [1], é.npy' [1,2]", cwd=tmp_path)
    assert run("call cv_equal 'a [1], é.npy' [1,2]", cwd=tmp_path) == "answer = true"


def test_exports_lists_every_declared_function():
    listed = run("exports")
    assert re.findall(r"(\w+)\(", listed) == re.findall(r"(\w+)\(", declarations())
    assert "not exported" not in listed
    assert run("exports CudaFree") == "void CudaFree(void *block);"
    assert run(f"{SAMPLE} exports never").endswith("/* not exported */")


def test_info():
    text = run("info", env={**os.environ, "CUDAVEC_DEVICE": "cpu"})
    rows = {line[:14].strip(): line[15:] for line in text.splitlines()}
    assert Path(rows["library"]).samefile(LIBRARY)
    assert rows["device"].startswith("cpu (")
    assert "CUDAVEC_DEVICE" in rows["why the CPU"]
    assert rows["kernel cache"] == os.environ["CUDAVEC_CACHE_DIR"]
    assert "none (" in run("info", 1, env={**os.environ, "CUDAVEC_DEVICE": "cuda:999"})


def test_selftest_covers_both_interfaces_and_sees_wrong_answers():
    text = declarations()
    count = len(re.findall(r"\b(?:Cuda[A-Z_]|VectorPacked_|VectorFragment_|Matrix_)\w+\(", text))
    wrong = text.replace("Packed_init_i32(int32_t *out", "Packed_init_i32(float *out")
    report = run("selftest --declare " + shlex.quote(wrong), 1)
    assert "FAILED VectorPacked_init_i32" in report
    assert f"{count - 1} of {count} functions passed" in report


def test_the_library_is_found_beside_the_command_only(tmp_path):
    folder = tmp_path / "an app é" / "bin"
    folder.mkdir(parents=True)
    command = shutil.copy(COMMAND, folder)
    shutil.copy(LIBRARY, tmp_path / "libcudavec.so.0")
    assert "use --library" in run("info", 1, command, cwd=tmp_path)
    shutil.move(tmp_path / "libcudavec.so.0", folder)
    assert f"{folder}/libcudavec.so.0" in run("info", 0, command, cwd=tmp_path)


def test_describe():
    function = ctypes.CDLL(str(LIBRARY)).cv_describe
    function.restype = ctypes.c_char_p
    assert run("describe") == function().decode().strip()
    assert "has no cv_describe" in run(f"{SAMPLE} describe", 1)
