"""pip builds a wheel from a git URL, and that wheel works in a new environment."""

import shutil
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import cudavec
import pytest
from installed import SOURCE, check_licence, committed_copy, run
from packaging.metadata import Metadata

PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
PRINT_MAPPED = (
    "for it in {it.split(maxsplit=5)[-1] for it in open('/proc/self/maps')}: print(it.strip())"
)


@pytest.fixture(scope="module")
def wheel(tmp_path_factory: pytest.TempPathFactory) -> Path:
    pytest.importorskip("scikit_build_core")
    if not (SOURCE / ".git").exists():
        pytest.skip("this is not a git checkout")
    folder = tmp_path_factory.mktemp("wheel")
    repository = committed_copy(tmp_path_factory.mktemp("repository"))
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir"]
    # Unoptimised, since what is tested is where the files go.
    run(*PIP, "wheel", *offline, f"git+{repository.as_uri()}", folder=folder,
        SKBUILD_CMAKE_BUILD_TYPE="None", SKBUILD_CMAKE_ARGS="-DCUDAVEC_AVX=OFF")  # fmt: skip
    (file,) = folder.glob("*.whl")
    return file


@pytest.fixture(scope="module")
def prefix(wheel: Path, tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("environment") / "dossier déplacé"
    venv.create(folder, symlinks=True)
    run(*PIP, "--python", folder / "bin/python", "install", "--no-index", wheel)
    return folder


def test_what_the_wheel_holds(wheel: Path) -> None:
    name = f"cudavec-{cudavec.__version__}"
    assert wheel.name.startswith(f"{name}-py3-none-linux")
    with zipfile.ZipFile(wheel) as archive:
        files = {file for file in archive.namelist() if not file.endswith((".py", "/"))}
        assert "cudavec/numpy/lib/stride_tricks.py" in archive.namelist()
        metadata = Metadata.from_email(archive.read(f"{name}.dist-info/METADATA"))
        licence = archive.read(f"{name}.dist-info/licenses/packaging/licences/kissfft.txt")
    check_licence(licence.decode())
    assert {file for file in files if not file.startswith(name)} == {
        "cudavec/_described_fft.pyi",
        "cudavec/_described_linalg.pyi",
        "cudavec/_described_main.pyi",
        "cudavec/libcudavec.so",
        "cudavec/py.typed",
    }
    assert f"{name}.dist-info/licenses/LICENSE" in files
    extras = {str(needed.marker): needed for needed in metadata.requires_dist}
    assert extras.pop('extra == "numpy"').name == "numpy"
    assert sorted(extras) == ['extra == "cuda"', 'extra == "cuda12"']
    for needed in extras.values():
        assert needed.name == "cuda-toolkit"
        assert needed.extras == {"cudart", "nvrtc", "cublas", "cusolver", "cufft"}


def test_it_computes_with_the_library_inside(prefix: Path) -> None:
    script = f"""
import cudavec as cv
print(int(cv.sum(cv.arange(5) ** 2)))
print(float(cv.real(cv.fft.rfft(cv.arange(4.0)))[2]))
{PRINT_MAPPED}
"""
    total, highest, *mapped = run(prefix / "bin/python", "-c", script).splitlines()
    libraries = [it for it in mapped if "libcudavec" in it]
    assert (total, highest) == ("30", "-2.0")
    assert [Path(it).is_relative_to(prefix) for it in libraries] == [True]


def test_nvidias_wheels_come_before_the_toolkit(prefix: Path) -> None:
    try:
        toolkit = Path(cudavec.dependency_path("nvrtc")).parent
    except RuntimeError:
        pytest.skip("there is no CUDA toolkit to make the wheels' files from")
    packages = sysconfig.get_path("platlib", "posix_prefix", {"platbase": prefix})
    folder = Path(packages, "nvidia/cu13/lib")
    folder.mkdir(parents=True)
    for pattern in ("libcudart.so.13", "libnvrtc.so.13", "libnvrtc-builtins.so.13.?"):
        shutil.copy(next(toolkit.glob(pattern)), folder)
    script = f"""
import cudavec
for name in "cudart", "nvrtc":
    cudavec.dependency_path(name)
{PRINT_MAPPED}
"""
    mapped = {Path(line) for line in run(prefix / "bin/python", "-c", script).splitlines()}
    assert {it for it in mapped if it.match("libnvrtc*") or it.match("libcudart*")} == {
        *folder.iterdir()
    }
