"""What test_small_folder.py runs would find each of its kernels in the pack. This needs no GPU."""

import re
import struct

import pytest
from shipped import LAYOUTS, PROGRAMS, make_folder, record

SECTION = struct.Struct("<24xQ8x")
ENTRY = struct.Struct("<I4x")
TUNED = re.compile(rb"VECTOR|UNIT|BROADCAST|TILED|MASK_\w+ [1-9]|(?s:map\.cu.*DIMS [1-6]\n)")


def sources(file):
    """The texts of a pack's or a record's kernels, as src/cuda/pack_file.c lays them out."""
    data, at, found = file.read_bytes(), 0, set()
    while at < len(data):
        end = at + SECTION.size + SECTION.unpack_from(data, at)[0]
        at += SECTION.size
        while at < end:
            texts = re.compile(rb"([^\0]*\0){3}").match(data, at + ENTRY.size)
            at = texts.end() + ENTRY.unpack_from(data, at)[0]
            found.add(texts[0])
    return found


@pytest.fixture(scope="module")
def packed(tmp_path_factory):
    new = tmp_path_factory.mktemp
    return sources(make_folder(new("application"), new("work")) / "cudavec.pack")


@pytest.mark.parametrize("name", [*PROGRAMS, "layouts"])
def test_the_pack_has_the_general_form_of_each_kernel(packed, name, tmp_path):
    record(PROGRAMS.get(name, [*LAYOUTS, "1"]), tmp_path / "record")
    general = {text for text in sources(tmp_path / "record") if not TUNED.search(text)}
    assert general and not general - packed, (general - packed).pop().decode()
