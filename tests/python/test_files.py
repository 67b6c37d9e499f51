"""What save leaves in the file system, and the errors of save and load."""

import errno
import os
import stat
import tempfile
from collections.abc import Iterator
from pathlib import Path

import cudavec as cv
import pytest
from common import run_python
from cudavec._library import library

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")


def test_dangling_links_are_followed(tmp_path: Path) -> None:
    (tmp_path / "inner").mkdir()
    links = {"first": "inner/second", "inner/second": tmp_path / "third", "third": "inner/new.npy"}
    for name, target in links.items():
        (tmp_path / name).symlink_to(target)
    for values in ([1, 2], [3]):
        cv.save(tmp_path / "first", cv.asarray(values))
        assert all((tmp_path / name).is_symlink() for name in links)
        assert cv.load(tmp_path / "inner/new.npy").tolist() == values


def test_other_hard_links_keep_the_old_values(tmp_path: Path) -> None:
    cv.save(tmp_path / "a", cv.zeros(1))
    os.link(tmp_path / "a", tmp_path / "b")
    cv.save(tmp_path / "a", cv.ones(1))
    assert [cv.load(tmp_path / name).item() for name in "ab"] == [1, 0]


@pytest.fixture
def shared() -> Iterator[Path]:
    """A folder that other users can reach, unlike pytest's."""
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o777)
        yield Path(folder)


@needs_root
@pytest.mark.parametrize(("user", "owner"), [(0, 1234), (4321, 4321)])
def test_owner_group_and_mode_are_kept_where_allowed(shared: Path, user: int, owner: int) -> None:
    path = shared / "a.npy"
    path.touch()
    os.chown(path, 1234, 2345)
    path.chmod(0o660)
    run_python(f"""
import os
import cudavec as cv
x = cv.ones(1, device="cpu")
os.setgroups([2345])
os.setuid({user})
cv.save({str(path)!r}, x)
""")
    status = path.stat()
    assert (status.st_uid, status.st_gid, stat.S_IMODE(status.st_mode)) == (owner, 2345, 0o660)
    assert cv.load(path).item() == 1


@pytest.mark.parametrize("use", [cv.load, lambda path: cv.save(path, cv.ones(1))])
@pytest.mark.parametrize(
    ("name", "kind", "number"),
    [
        ("absent/a.npy", FileNotFoundError, errno.ENOENT),
        ("dangling", FileNotFoundError, errno.ENOENT),
        ("file/a.npy", NotADirectoryError, errno.ENOTDIR),
        (".", IsADirectoryError, errno.EISDIR),
        ("loop", OSError, errno.ELOOP),
        ("x" * 300, OSError, errno.ENAMETOOLONG),
    ],
)
def test_errors_are_those_of_open(tmp_path: Path, use, name: str, kind: type, number: int) -> None:
    (tmp_path / "file").touch()
    (tmp_path / "loop").symlink_to("loop")
    (tmp_path / "dangling").symlink_to("absent/a.npy")
    with pytest.raises(OSError) as caught:
        use(tmp_path / name)
    error = caught.value
    assert (type(error), error.errno, error.filename) == (kind, number, str(tmp_path / name))
    assert library.cv_last_errno() == number
    library.cv_clear_error()
    assert library.cv_last_errno() == 0


def test_a_damaged_file_has_no_errno(tmp_path: Path) -> None:
    with pytest.raises(FileNotFoundError):
        cv.load(tmp_path / "a.npy")
    (tmp_path / "a.npy").write_bytes(b"\x93")
    with pytest.raises(OSError, match="cut short") as caught:
        cv.load(tmp_path / "a.npy")
    assert caught.value.errno is None
