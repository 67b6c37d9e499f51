""".npy files, to and from NumPy."""

import io
import struct

import numpy as np
import pytest
from harness import expect, fails, lua
from samples import DTYPES, layouts, numbered, sample

STORABLE = [dtype for dtype in DTYPES if dtype != "bfloat16"]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a b é数.npy"


def contents(x, version=None):
    stream = io.BytesIO()
    np.lib.format.write_array(stream, x, version)
    return stream.getvalue()


def with_header(header, data=b""):
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(header) + 1) + header.encode() + b"\n" + data


@pytest.mark.parametrize("dtype", STORABLE)
def test_every_version_order_and_byte_order(path, dtype):
    x = sample((3, 4, 5), dtype, -99, 99)
    for version in (1, 2, 3):
        for order in "CF":
            for byte_order in "<>":
                stored = x.astype(x.dtype.newbyteorder(byte_order), order)
                path.write_bytes(contents(stored, (version, 0)))
                expect(lua("cv.load(path)", path=path), x)


@pytest.mark.parametrize("dtype", STORABLE)
def test_numpy_reads_what_is_saved(path, dtype):
    x = sample((3, 5), dtype, -99, 99)
    for view in layouts(x)[:2]:
        lua("cv.save(path, x)", path=path, x=view)
        expect(np.load(path), x)
    assert (path.stat().st_size - x.nbytes) % 64 == 0


@pytest.mark.parametrize("shape", [(), (0,), (1,), (2, 0, 3), (1, 2) * 4 + (1,) * 24, (1500, 3001)])
def test_shapes(path, shape):
    x = numbered(shape, "float32")
    lua("cv.save(path, x + 1)", path=path, x=x)
    expect(np.load(path), x + 1)
    np.save(path, x.astype(">f4"))
    expect(lua("cv.load(path)", path=path), x)


def test_views_are_saved_by_value(path):
    x = numbered((3, 4))
    for view in [*layouts(x), np.broadcast_to(x[0], (2, 4))]:
        lua("cv.save(path, x)", path=path, x=view)
        expect(np.load(path), view)
    assert lua('cv.load(path, "cpu"):device()', path=path) == "cpu"


@pytest.mark.parametrize(
    "header",
    [
        "{'shape': (2,), 'fortran_order': False, 'descr': '<i2'}",
        '{"descr":"<i2","fortran_order":True,"shape":(2,),}',
        "{ 'descr' : '<i2' , 'fortran_order' : False , 'shape' : ( 2L , ) , }   ",
    ],
)
def test_headers_of_other_writers(path, header):
    path.write_bytes(with_header(header, b"\1\0\2\0"))
    expect(lua("cv.load(path)", path=path), [1, 2], "int16")


def test_any_byte_but_0_is_true(path):
    path.write_bytes(contents(np.array([0, 1, 2, 255], "uint8").view("bool")))
    expect(lua("cv.load(path):sum()", path=path), 3)


def test_a_file_cut_at_any_byte_is_an_error(path):
    whole = contents(numbered(3, "int16"))
    for length in range(len(whole)):
        path.write_bytes(whole[:length])
        fails("cv.load(path)", "load", path.name, path=path)


@pytest.mark.parametrize("dtype", ["U3", "S2", "O", "M8[s]", "longdouble", "i4,f4"])
def test_types_that_we_lack(path, dtype):
    np.save(path, np.zeros(2, dtype))
    fails("cv.load(path)", "type", path=path)


@pytest.mark.parametrize(
    "shape", ["(1000000000,)", "(-1,)", f"({2**62}, 4)", f"({2**70},)", "(1.5,)", str((1,) * 33)]
)
def test_a_false_shape_is_refused_before_any_allocation(path, shape):
    header = f"{{'descr': '<f8', 'fortran_order': False, 'shape': {shape}}}"
    path.write_bytes(with_header(header, bytes(8)))
    before = lua("cv.counters().allocations")
    fails("cv.load(path)", "load", path=path)
    assert lua("cv.counters().allocations") == before


def test_files_that_are_not_arrays(path):
    fails("cv.load(path)", path.name, "No such file", path=path)
    fails("cv.load(path)", path.parent.name, path=path.parent)
    path.write_bytes(b"\x93NUMPY\4\0" + contents(np.ones(1))[8:])
    fails("cv.load(path)", "version", path=path)
    for data in (b"PK\3\4" + bytes(200), with_header("{'descr': '<f8', 'shape': ()}", bytes(8))):
        path.write_bytes(data)
        fails("cv.load(path)", path.name, path=path)


def test_a_failed_save_leaves_the_old_file_whole(path):
    np.save(path, numbered(3))
    fails("cv.save(path, x)", "bfloat16", path=path, x=np.ones(2, "bfloat16"))
    code = """cv.set_memory_limit(2^20)
        local ok = pcall(cv.save, path, cv.ones(2^24))
        cv.set_memory_limit(0)
        return ok"""
    saved = lua(code, path=path)
    expect(np.load(path), np.ones(2**24) if saved else numbered(3))
    fails("cv.save(path, x)", "missing", path=path.parent / "missing" / "a.npy", x=np.ones(2))
    assert list(path.parent.iterdir()) == [path]
