"""The kernel cache on disk."""

import os

import pytest
from processes import finish, flipped, lua, lua_command, start

ADD = "cv.eval(cv.empty(100) + 1)"


def entries(folder):
    return sorted(folder.iterdir())


def test_a_second_process_compiles_nothing(tmp_path):
    folder = tmp_path / "new" / "dossier déplacé"
    assert lua(ADD, CUDAVEC_CACHE_DIR=folder).compiles == ["sm_90"]
    again = lua("cv.eval(cv.empty(4000) + 2)", CUDAVEC_CACHE_DIR=folder)
    assert (again.compiles, again.launches) == ([], ["map"])
    assert len(entries(folder)) == 1


def test_each_source_and_architecture_has_its_own_entry(tmp_path):
    lua(ADD, CUDAVEC_CACHE_DIR=tmp_path)
    assert lua("cv.eval(cv.empty(100) - 1)", CUDAVEC_CACHE_DIR=tmp_path).compiles == ["sm_90"]
    assert lua(ADD, CUDAVEC_CACHE_DIR=tmp_path, STAND_IN_CAPABILITY="80").compiles == ["sm_80"]
    assert len(entries(tmp_path)) == 3


DAMAGE = {
    "empty": lambda data: b"",
    "cut short": lambda data: data[:-1],
    "longer": lambda data: data + b"\0",
    "header": lambda data: flipped(data, 9),
    "key": lambda data: flipped(data, 100),
    "image": lambda data: flipped(data, len(data) - 100),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_entry_is_rebuilt(tmp_path, damage):
    lua(ADD, CUDAVEC_CACHE_DIR=tmp_path)
    (entry,) = entries(tmp_path)
    sound = entry.read_bytes()
    entry.write_bytes(DAMAGE[damage](sound))
    assert lua(ADD, CUDAVEC_CACHE_DIR=tmp_path).compiles == ["sm_90"]
    assert entry.read_bytes() == sound


def test_the_bound_drops_what_was_used_longest_ago(tmp_path):
    lua(ADD, CUDAVEC_CACHE_DIR=tmp_path)
    (used,) = entries(tmp_path)
    size = used.stat().st_size
    others = [tmp_path / f"{age:016x}.kernel" for age in range(8)]
    foreign = tmp_path / "notes.kernel"
    for age, file in enumerate([*others, foreign]):
        file.write_bytes(bytes(size))
        os.utime(file, (1000 - age, 1000 - age))
    os.utime(used, (1, 1))
    limit = 5 * size
    lua(f"{ADD} cv.eval(cv.empty(9) - 1)", CUDAVEC_CACHE_DIR=tmp_path, CUDAVEC_CACHE_LIMIT=limit)
    assert used.exists() and foreign.exists() and others[0].exists() and not others[-1].exists()
    assert sum(file.stat().st_size for file in entries(tmp_path) if file != foreign) <= limit


def test_an_entry_is_replaced_whole(tmp_path):
    lua(ADD, CUDAVEC_CACHE_DIR=tmp_path)
    (entry,) = entries(tmp_path)
    entry.write_bytes(b"damaged")
    with entry.open("rb") as reader:
        lua(ADD, CUDAVEC_CACHE_DIR=tmp_path)
        assert reader.read() == b"damaged"
    assert entry.stat().st_size > 1000


def test_processes_fill_it_side_by_side(tmp_path):
    for process in [start(*lua_command(ADD), CUDAVEC_CACHE_DIR=tmp_path) for _ in range(4)]:
        assert finish(process).launches == ["map"]
    assert len(entries(tmp_path)) == 1
    assert lua(ADD, CUDAVEC_CACHE_DIR=tmp_path).compiles == []


def test_a_write_that_fails_leaves_nothing(tmp_path):
    limited = ["sh", "-c", 'trap "" XFSZ; ulimit -f 2; exec "$@"', "sh", *lua_command(ADD)]
    assert finish(start(*limited, CUDAVEC_CACHE_DIR=tmp_path)).launches == ["map"]
    assert entries(tmp_path) == []


def test_kernels_run_where_no_cache_can_be_made(tmp_path):
    (tmp_path / "file").touch()
    assert lua(ADD, CUDAVEC_CACHE_DIR=tmp_path / "file/cache").launches == ["map"]
