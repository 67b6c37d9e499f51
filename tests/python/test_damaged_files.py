"""A seeded fuzzer for the readers: valid files, damaged in a few places, are read or refused."""

import contextlib
import random

import cudavec as cv
import pytest
from test_images import encoded

PIECES = [*(bytes([c]) for c in b'"\\{}[],:;-.e\r\n\t\0\xff'), b"\\ud83d", b"9" * 20, b"null", b""]


def sample(kind, path):
    if kind == "safetensors":
        cv.save_safetensors(path, {"aé": cv.ones((2, 3)), "b": cv.arange(3)}, {"k": "v\n"})
    elif kind == "csv":
        cv.save_csv(path, cv.reshape(cv.linspace(-3, 1e9, 12), (4, 3)), ["a", 'b"', "é"])
    return path.read_bytes() if kind.islower() else encoded(kind)


@pytest.mark.parametrize("kind", ["safetensors", "csv", "PNG", "JPEG"])
def test_damage(tmp_path, kind):
    read = {"safetensors": cv.load_safetensors, "csv": cv.load_csv}.get(kind, cv.load_image)
    path, rng, accepted, rounds = tmp_path / "file", random.Random(1), 0, 2000
    whole = sample(kind, path)
    for _ in range(rounds):
        data = bytearray(whole)
        for _ in range(rng.randrange(4)):
            at = rng.randrange(min(len(data), rng.choice([80, 10**6])))
            piece = rng.choice([rng.choice(PIECES), rng.randbytes(1)])
            data[at : at + rng.choice([len(piece)] * 5 + [0, 3])] = piece
        path.unlink(missing_ok=True)
        path.write_bytes(data)
        with contextlib.suppress(OSError, TypeError):
            read(path, device="cpu")
            accepted += 1
    assert rounds / 5 < accepted < 0.9 * rounds
