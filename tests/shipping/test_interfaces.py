"""What test_small_folder.py runs would find each of its kernels in the pack. This needs no GPU."""

import pytest
from shipped import LAYOUTS, PROGRAMS, check_general_forms, make_folder, sources


@pytest.fixture(scope="module")
def packed(tmp_path_factory):
    new = tmp_path_factory.mktemp
    return sources(make_folder(new("application"), new("work")) / "cudavec.pack")


@pytest.mark.parametrize("name", [*PROGRAMS, "layouts"])
def test_the_pack_has_the_general_form_of_each_kernel(packed, name, tmp_path):
    check_general_forms(PROGRAMS.get(name, [*LAYOUTS, "1"]), packed, tmp_path)
