"""CSV files: as people save them, and there and back."""

import contextlib
import csv
import errno
import os
import random
from pathlib import Path
from typing import Any

import cudavec as cv
import numpy as np
import pytest
from common import assert_equal, run_python

NAN = float("nan")
NAMES, VALUES = ["time", "é 😀"], [[1, 2.5], [-3, NAN], [1234.5, 0.125]]
CLEAN = "time,é 😀\n1,2.5\n-3,\n1234.5,0.125\n"
SEMICOLONS = CLEAN.replace(",", ";")


@pytest.fixture
def path(tmp_path: Path) -> Path:
    return tmp_path / "a é.csv"


def read(path: Path, text: str | bytes, **options: Any) -> tuple[Any, list[str]]:
    path.write_bytes(text.encode() if isinstance(text, str) else text)
    return cv.load_csv(path, **options)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN[:-1],
        *(("\ufeff" + CLEAN).encode(code) for code in ("utf-8", "utf-16-le", "utf-16-be")),
        *(CLEAN.replace("\n", end) for end in ("\r\n", "\r", "\r\r\n", "\n\n", "\n,\n", ",\n")),
        *(CLEAN.replace(",", mark) for mark in (";", "\t", "|", " , ")),
        *(CLEAN.replace("-3,", row) for row in ("-3,NA", "-3,#N/A", "\u22123,nan", '"-3.",""')),
        *(title + CLEAN for title in ("Run 7\n\n", "Run 7,\n,\n", '5" disks; new\n', "# a, b\n")),
        "sep=;\n" + SEMICOLONS,
        "2024 results, final\n" + SEMICOLONS.replace(".", ","),
        SEMICOLONS.replace(".", ",").replace("1234", "1.234"),
        CLEAN.replace("1234.5", '"1,234.5"'),
        '"time","é 😀"\n"1","2,5"\n"-3",""\n"+1,2345E3",",125"\n',
    ],
)
def test_forms_of_one_table(path: Path, text: str | bytes) -> None:
    x, names = read(path, text)
    assert_equal(x, np.array(VALUES))
    assert names == NAMES


@pytest.mark.parametrize(
    ("text", "options", "values", "names"),
    [
        ("1,2\n3,4", {}, [[1, 2], [3, 4]], []),
        ('"1","2"\n"3","4"', {}, [[1, 2], [3, 4]], []),
        ("Title\n1.5,2", {}, [[1.5, 2]], []),
        ("Title,,\n1,2,3", {}, [[1, 2, 3]], []),
        ("Title\n\nx\n1\n\n2", {}, [[1], [2]], ["x"]),
        (",a\n0,5", {}, [[0, 5]], ["", "a"]),
        ("a,b\n1,", {}, [[1, NAN]], ["a", "b"]),
        ("a,b\n", {}, np.zeros((0, 2)), ["a", "b"]),
        ("x\n1,5\n2", {"decimal": ","}, [[1.5], [2]], ["x"]),
        ("x\n1,5", {"separator": ","}, [[1, 5]], []),
        ("1,234;5", {"decimal": ","}, [[1.234, 5]], []),
        ("1,234;5", {"decimal": "."}, [[1234, 5]], []),
        ("1.234\t5", {}, [[1.234, 5]], []),
        ("id,2019\n1,2", {"header": True}, [[1, 2]], ["id", "2019"]),
        ("Title\n4,5,6\n1,2,3", {"header": True}, [[1, 2, 3]], ["4", "5", "6"]),
        ('"4","5"\n1,2', {"header": False}, [[4, 5], [1, 2]], []),
        ("by,Ann\na,b\n1,2", {"skip": 1}, [[1, 2]], ["a", "b"]),
        (' a  "b c" \n  1   2 \n', {"separator": " "}, [[1, 2]], ["a", "b c"]),
    ],
)
def test_headers_and_options(
    path: Path, text: str, options: dict[str, Any], values: Any, names: list[str]
) -> None:
    x, found = read(path, text, **options)
    assert_equal(x, np.array(values, "float64"))
    assert found == names


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\n,\n", "holds no table"),
        ("a,b\r\n\r\n1,2\r\n3,x", "line 4: 'x' in column 2 is not a number"),
        ('"a\nb",c\n1,2x\n3,4', "line 3: '2x' in column 2"),
        ("a,b\n2024-01-02,3", "line 2: '2024-01-02' in column 1"),
        ("a,b\nm,s\n1,2", "line 2: 'm' .* pass skip"),
        ("a,b\n1,2\nTotal; 3", "line 3: 'Total; 3'"),
        *((f"a\n{cell}\n2", "line 2: ") for cell in ("1x", "1e", "1e+", "0x10", "1 234", "-1x")),
        ("1,2x\n3,4", "line 1: this row could be names or numbers"),
        ("a,b\n1,2\n3", "line 3: the row has 1 cell, but line 1 has 2"),
        ("a,b\n1,2\n3,4,5", "line 3: the row has 3 cells, but line 1 has 2"),
        ("a,b\n1,2,3", "line 1: the row has 2 cells, but line 2 has 3"),
        ('a,b\n1,"2\n3,4', "line 2: a quote is never closed"),
        ('a,b\n1,"2"3', "line 2: text follows a closing quote"),
        ("a;b\n1;2\n1,234;5", "line 3: '1,234' .* pass decimal"),
        ("a;b\n1.234;5", "line 2: '1.234' .* pass decimal"),
        ("a;b\n1,5;2.5", "line 2: '2.5' in column 2 has another decimal mark"),
        ("a;b\n1,5;2\n2.5;3", "line 3: '2.5' in column 1 has another decimal mark"),
        ("x\n1,5\n2,5", "line 2: the comma could be a separator or a decimal mark"),
        ("9007199254740993", "line 1: .* would be rounded in float64; pass dtype"),
        ("1e999999999999", "is not a value of float64"),
        ("°C,b\n1,2".encode("latin-1"), "line 1: the names are not in UTF-8"),
        ("1,2".encode("utf-16-le"), "not text in UTF-8"),
        pytest.param("1," * 2**20, "limit of 1048576 columns", id="wide"),
        pytest.param("1\n0." + "1" * 399, "line 2: .* limit of 400", id="long"),
    ],
)
def test_refusals(path: Path, text: str | bytes, cause: str) -> None:
    with pytest.raises(OSError, match=cause):
        read(path, text)


@pytest.mark.parametrize(
    ("cell", "dtype"),
    [
        *((cell, "int8") for cell in ("128", "-129", "1.5", "nan", "inf", "1e3")),
        *(("-1", "uint8"), ("2", "bool"), (str(2**64), "uint64"), ("1e5", "float16")),
    ],
)
def test_values_that_a_type_lacks(path: Path, cell: str, dtype: str) -> None:
    with pytest.raises(OSError, match=f"line 2: .* is not a value of {dtype}"):
        read(path, f"1.0\n{cell}", dtype=getattr(cv, dtype))


@pytest.mark.parametrize("marks", [{}, {"decimal": ","}, {"separator": " "}])
@pytest.mark.parametrize("dtype", [*"?bhiqBHIQefd"])
def test_numbers_read_back_exactly(path: Path, dtype: str, marks: dict[str, Any]) -> None:
    want = np.random.default_rng(0).integers(0, 2 if dtype == "?" else 256, 4800, "uint8")
    want = want.view(dtype).reshape(-1, 6)
    if dtype in "efd":
        want[np.isnan(want)] = NAN
        want[0] = (
            NAN,
            np.inf,
            -np.inf,
            -0.0,
            np.finfo(dtype).max,
            np.finfo(dtype).smallest_subnormal,
        )
    elif dtype != "?":
        want[0, :2] = np.iinfo(dtype).min, np.iinfo(dtype).max
    x = cv.asarray(want.T.copy()).T
    cv.save_csv(path, x, **marks)
    got, names = cv.load_csv(path, dtype=x.dtype, **marks)
    assert (got.shape, got.dtype, got.device, names) == (x.shape, x.dtype, x.device, [])
    assert np.asarray(got).tobytes() == want.tobytes()
    if not marks:
        assert_equal(got, np.loadtxt(path, dtype, delimiter=","))


@pytest.mark.parametrize("separator", ",;\t|")
def test_names_survive(path: Path, separator: str) -> None:
    draw = random.Random(0)
    for _ in range(50):
        columns = draw.randint(1, 3)
        names = [
            "".join(draw.choices('a1 ",;\t\n#é', k=draw.randint(1, 3))) for _ in range(columns)
        ]
        cv.save_csv(path, cv.full((2, columns), 0.1), names, separator=separator)
        x, found = cv.load_csv(path)
        assert (x.tolist(), found) == ([[0.1] * columns] * 2, names)
        with path.open(newline="", encoding="utf-8") as file:
            assert [*csv.reader(file, delimiter=separator)] == [names, *[["0.1"] * columns] * 2]


def test_any_text_gives_a_table_or_a_message(path: Path) -> None:
    draw, tables = random.Random(0), 0
    for _ in range(3000):
        text = "".join(draw.choices('1112.,,;\t \n\n\r"ae-', k=draw.randrange(14)))
        with contextlib.suppress(OSError):
            x, names = read(path, text)
            assert len(names) in (0, x.shape[1]), text
            tables += 1
    assert 300 < tables < 2700


def test_a_refused_save_loses_nothing(path: Path) -> None:
    path.write_text("1")
    refused: list[tuple[Any, dict[str, Any], str]] = [
        (cv.ones(2, dtype=cv.complex64), {}, "real numbers"),
        (cv.ones((1, 1, 1)), {}, "a vector or a matrix"),
        (cv.broadcast_to(cv.ones(1), (2**31,)), {}, "limit of 2147483647 bytes"),
        (cv.ones(2), {"names": ["a", "b"]}, "2 names for 1 column"),
        (cv.ones(2), {"names": "a"}, "sequence of strings"),
        (cv.ones(2), {"separator": ",", "decimal": ","}, "must differ"),
        (cv.ones(2), {"separator": ";;"}, "separator must be"),
    ]
    for x, options, cause in refused:
        with pytest.raises((TypeError, ValueError), match=cause):
            cv.save_csv(path, x, **options)
    assert path.read_text() == "1"


@pytest.mark.skipif(os.name == "nt", reason="it needs a limit on files, and sparse ones")
def test_file_errors(path: Path) -> None:
    with pytest.raises(FileNotFoundError):
        cv.load_csv(path)
    with pytest.raises(FileNotFoundError):
        cv.save_csv(path / "a.csv", cv.ones(1))
    path.write_text("1")
    script = f"""
import cudavec as cv, resource
x = cv.ones(10000).to_device("cpu")
resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))
try:
    cv.save_csv({str(path)!r}, x)
except OSError as error:
    print(error.errno)
"""
    assert int(run_python(script)) == errno.EFBIG
    assert (path.read_text(), [*path.parent.iterdir()]) == ("1", [path])
    os.truncate(path, 2**31)
    with pytest.raises(OSError, match="limit of 2147483647 bytes"):
        cv.load_csv(path)
