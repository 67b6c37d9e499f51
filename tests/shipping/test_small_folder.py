"""On a GPU, programs run from a folder of at most 10 MB: the library, cudart and a pack."""

import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from shipped import GPU, LAYOUTS, PROGRAMS, make_folder, run_from

pytestmark = pytest.mark.skipif(not GPU, reason="needs a GPU")
OTHER_LAYOUTS = [*LAYOUTS, "1"]
WHERE = [LAYOUTS[0], "-e", "print(require('cudavec').dependency_path 'cudart')"]


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    new = tmp_path_factory.mktemp
    folder = make_folder(new("application"), new("work"))
    commands = PROGRAMS | {"layouts": OTHER_LAYOUTS, "where": WHERE}
    with ThreadPoolExecutor(4) as pool:
        yield {name: pool.submit(run_from, folder, c, new("run")) for name, c in commands.items()}


def test_the_folders_own_files_are_used(runs):
    assert "/application0/" in runs["where"].result().stdout


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_program_passes_with_no_compiler(runs, name):
    assert "launching" in runs[name].result().stderr


def test_general_forms_give_the_bits_of_tuned_ones(runs):
    same = runs["layouts"].result().stdout == subprocess.check_output(OTHER_LAYOUTS, text=True)
    assert same
