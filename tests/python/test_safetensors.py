"""Safetensors files, against the format's own package."""

import json
import struct

import cudavec as cv
import numpy as np
import pytest
import safetensors.numpy

TYPES = "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64"
TENSORS = {name: np.arange(6).reshape(2, 3).astype(name) for name in TYPES.split()}
TENSORS |= {'a "b"\n😀': np.array(2.5), "empty": np.zeros((0, 3), np.float32)}
METADATA = {"step": "7", "é\\": ""}


def same(found, expected):
    assert sorted(found) == sorted(expected)
    for name, x in expected.items():
        seen = found[name]
        seen = np.asarray(seen.to_device("cpu")) if isinstance(seen, cv.Array) else seen
        assert seen.dtype == x.dtype and np.array_equal(seen, x)


def file_of(header, data=b""):
    text = header if isinstance(header, bytes) else json.dumps(header).encode()
    return struct.pack("<Q", len(text)) + text + data


def entry(dtype, shape, begin, end):
    return {"dtype": dtype, "shape": shape, "data_offsets": [begin, end]}


def test_reading(tmp_path):
    path = tmp_path / "a.safetensors"
    safetensors.numpy.save_file(TENSORS, path, METADATA)
    same(cv.load_safetensors(path), TENSORS)
    same(cv.load_safetensors(path, names=["int8"]), {"int8": TENSORS["int8"]})
    assert cv.list_safetensors(path) == (sorted(TENSORS), METADATA)
    with pytest.raises(ValueError, match="no tensor 'absent'"):
        cv.load_safetensors(path, names=["absent"])


def test_writing(tmp_path):
    path, large = tmp_path / "a.safetensors", np.arange(5e6, dtype=np.float32).reshape(1000, -1)
    arrays = {name: cv.asarray(x) for name, x in TENSORS.items()}
    cv.save_safetensors(path, arrays | {"view": cv.asarray(large).T + 1}, METADATA)
    same(safetensors.numpy.load_file(path), TENSORS | {"view": large.T + 1})
    assert safetensors.safe_open(path, "np").metadata() == METADATA
    cv.save_safetensors(path, {})
    assert safetensors.numpy.load_file(path) == cv.load_safetensors(path) == {}


def test_misaligned_tensors_and_bfloat16(tmp_path):
    header = {"a": entry("U8", [1], 0, 1), "b": entry("F64", [], 1, 9)}
    header["c"] = entry("BF16", [1], 9, 11)
    (tmp_path / "a").write_bytes(file_of(header, struct.pack("<BdH", 3, 0.1, 0x3FC0)))
    found = cv.load_safetensors(tmp_path / "a")
    assert [x.tolist() for x in found.values()] == [[3], 0.1, [1.5]]


def test_a_failed_save_loses_nothing(tmp_path):
    (tmp_path / "a").write_text("old")
    with pytest.raises(TypeError, match="complex128"):
        cv.save_safetensors(tmp_path / "a", {"x": cv.ones(2), "z": cv.asarray([1j])})
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"abc", "cut short"),
        (b"version https://git-lfs", "Git LFS"),
        (struct.pack("<Q", 2**31), "past the limit"),
        (file_of(b'{"a": '), "not valid JSON"),
        (file_of(b'{"a": {"b": ' + b"[" * 1000), "nested"),
        (file_of({"a": entry("F32", [2**40], 0, 2**42)}), "cut short"),
        (file_of({"a": entry("F32", [2**62, 8], 0, 0)}), "2\\^63"),
        (file_of({"a": entry("F32", [-1], 0, 0)}), "whole number"),
        (file_of({"a": entry("F32", [2], 0, 4)}, b"1234"), "takes 8"),
        (file_of({"a": entry("U8", [2], 0, 2), "b": entry("U8", [1], 1, 2)}, b"12"), "overlap"),
        (file_of({"a": entry("F8_E5M2", [1], 0, 1)}, b"1"), "F8_E5M2"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_files(tmp_path, data, cause):
    (tmp_path / "a").write_bytes(data)
    with pytest.raises((OSError, TypeError), match=cause):
        cv.load_safetensors(tmp_path / "a")
