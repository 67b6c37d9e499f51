"""load_image and save_image, against Pillow."""

import io
import struct
import zlib

import cudavec as cv
import numpy as np
import pytest
from PIL import Image, ImageOps

RNG = np.random.default_rng(1)


def loaded(path, **options):
    return np.asarray(cv.load_image(path, device="cpu", **options))


def smooth(channels):
    y, x = np.mgrid[:24, :40]
    return np.stack([(3 * x + (c + 1) * y) for c in range(channels)], -1).astype(np.uint8)


def with_channel_axis(picture):
    return np.atleast_3d(np.asarray(picture))


def png(width, height, depth, colour, rows, interlace=0):
    def chunk(kind, data):
        return struct.pack(f">I4s{len(data)}sI", len(data), kind, data, zlib.crc32(kind + data))

    header = struct.pack(">IIBBBBB", width, height, depth, colour, 0, 0, interlace)
    body = chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")
    return b"\x89PNG\r\n\x1a\n" + body


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_png_in_both_directions(tmp_path, channels):
    x, path = RNG.integers(0, 256, (5, 7, channels), np.uint8), tmp_path / "é.PNG"
    cv.save_image(path, cv.asarray(x))
    assert np.array_equal(with_channel_axis(Image.open(path)), x)
    Image.fromarray(x.squeeze()).save(path)
    assert np.array_equal(loaded(path), x)
    for wanted, mode in enumerate(["L", "LA", "RGB", "RGBA"], 1):
        expected = with_channel_axis(Image.open(path).convert(mode)).astype(int)
        assert abs(loaded(path, channels=wanted) - expected).max() <= (wanted < 3 <= channels)


def test_16_bits_are_kept(tmp_path):
    x, path = RNG.integers(0, 65536, (3, 4, 3), np.uint16), tmp_path / "a.png"
    path.write_bytes(png(4, 3, 16, 2, b"".join(b"\0" + row.astype(">u2").tobytes() for row in x)))
    assert loaded(path).dtype == np.uint16 and np.array_equal(loaded(path), x)
    cv.save_image(path, cv.asarray(x)[:, :, 1])
    assert np.array_equal(np.asarray(Image.open(path)), x[:, :, 1])


def test_palettes_single_bits_and_interlacing(tmp_path):
    path = tmp_path / "a.png"
    indexed = Image.fromarray(smooth(3)).quantize(9)
    for options, mode in [({}, "RGB"), ({"transparency": 2}, "RGBA")]:
        indexed.save(path, **options)
        assert np.array_equal(loaded(path), np.asarray(Image.open(path).convert(mode)))
    Image.fromarray(np.eye(9, dtype=bool)).save(path)
    assert np.array_equal(loaded(path)[..., 0], 255 * np.eye(9))
    path.write_bytes(png(2, 2, 8, 0, b"\0\1" + b"\0\2" + b"\0\3\4", interlace=1))
    assert loaded(path)[..., 0].tolist() == [[1, 2], [3, 4]]


@pytest.mark.parametrize("mode", ["L", "RGB", "CMYK"])
@pytest.mark.parametrize("progressive", [False, True])
def test_reading_jpeg(tmp_path, mode, progressive):
    path = tmp_path / "a.jpg"
    Image.fromarray(smooth(3)).convert(mode).save(path, progressive=progressive)
    expected = with_channel_axis(Image.open(path).convert("L" if mode == "L" else "RGB"))
    assert abs(loaded(path).astype(int) - expected).max() <= 1
    # Padding before a marker, as some cameras write.
    before = loaded(path)
    path.write_bytes(path.read_bytes().replace(b"\xff\xdb", b"\0\0\xff\xdb", 1))
    assert np.array_equal(loaded(path), before)


@pytest.mark.parametrize("channels", [1, 3])
def test_writing_jpeg(tmp_path, channels):
    sizes = []
    for quality, tolerance in [(98, 4), (30, 16)]:
        cv.save_image(tmp_path / "a.jpeg", cv.asarray(smooth(channels)), quality=quality)
        seen = with_channel_axis(Image.open(tmp_path / "a.jpeg")).astype(int)
        assert abs(seen - smooth(channels)).max() <= tolerance
        sizes.append((tmp_path / "a.jpeg").stat().st_size)
    assert sizes[1] < sizes[0]


@pytest.mark.parametrize("name", ["a.jpg", "a.png"])
@pytest.mark.parametrize("orientation", range(10))
@pytest.mark.parametrize("order", "<>")
def test_orientation(tmp_path, name, orientation, order):
    exif = Image.Exif()
    exif.endian, exif[0x10F], exif[0x112] = order, "maker", orientation
    Image.fromarray(smooth(3)).save(tmp_path / name, exif=exif)
    expected = np.asarray(ImageOps.exif_transpose(Image.open(tmp_path / name)))
    assert abs(loaded(tmp_path / name).astype(int) - expected).max() <= 1


@pytest.mark.parametrize(
    ("values", "options", "expected"),
    [
        ([-1, 0.2, 1, 7, np.nan], {}, [0, 51, 255, 255, 0]),
        ([True, False], {}, [255, 0]),
        ([10, 20, 60], {"low": 10, "high": 60}, [0, 51, 255]),
        ([2.0, 3.0, 7.0, np.inf], {"colormap": "gray"}, [0, 51, 255, 255]),
        ([4, 4], {"colormap": "gray"}, [128, 128]),
        ([0, 1, 2, 3], {"colormap": "heat"}, [[0] * 3, [255, 0, 0], [255, 255, 0], [255] * 3]),
        ([-2, 0, 1], {"colormap": "diverging"}, [[0, 0, 255], [255] * 3, [255, 128, 128]]),
    ],
)
def test_values_become_levels(tmp_path, values, options, expected):
    cv.save_image(tmp_path / "a.png", cv.asarray([values]), **options)
    assert np.asarray(Image.open(tmp_path / "a.png")).tolist() == [expected]


@pytest.mark.parametrize(
    ("name", "x", "options", "cause"),
    [
        ("a.gif", np.zeros((2, 2)), {}, "must end in"),
        ("a.png", np.zeros((3, 8, 8)), {}, "1 to 4 channels"),
        ("a.png", np.zeros((0, 2)), {}, "not empty"),
        ("a.png", np.zeros((2, 2, 3)), {"colormap": "heat"}, "height, width"),
        ("a.png", np.zeros((2, 2), int), {}, "cast them to uint8"),
        ("a.jpg", np.zeros((2, 2, 4)), {}, "no alpha"),
        ("a.jpg", np.zeros((2, 2)), {"quality": 0}, "quality"),
    ],
)
def test_a_refused_save_keeps_the_old_file(tmp_path, name, x, options, cause):
    (tmp_path / name).write_text("old")
    with pytest.raises((TypeError, ValueError), match=cause):
        cv.save_image(tmp_path / name, cv.asarray(x), **options)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def encoded(kind):
    exif, out = Image.Exif(), io.BytesIO()
    exif[0x112] = 6
    Image.fromarray(smooth(3)).save(out, kind, exif=exif)
    return out.getvalue()


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "not a PNG or JPEG"),
        (b"GIF89a....", "not a PNG or JPEG"),
        (png(10**6, 10**6, 8, 0, b""), "past the limit"),
        (encoded("PNG")[:-30], "cut short"),
        (encoded("JPEG")[:-30], "damaged"),
    ],
    ids=["empty", "gif", "huge", "png", "jpeg"],
)
def test_bad_files(tmp_path, data, cause):
    (tmp_path / "a").write_bytes(data)
    with pytest.raises(OSError, match=cause):
        cv.load_image(tmp_path / "a")
