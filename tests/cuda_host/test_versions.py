"""The choice between CUDA 12 and 13, and the advice of `cudavec info`."""

import os
import shutil
import sys

import pytest
from processes import BUILD, finish, hiding, start

HERE = BUILD / "tests/cuda_host"
CUDA_12 = ["libnvrtc.so.12", "libcublas.so.12", "libcusolver.so.11", "libcufft.so.11"]


@pytest.fixture
def both(tmp_path):
    """Settings that add CUDA 12's libraries. Nothing is compiled, so NVRTC 13 passes for 12's."""
    shutil.copy(HERE / "stand_in_12/libcudart.so.12", tmp_path)
    (tmp_path / CUDA_12[0]).symlink_to(info()["nvrtc"])
    for name in CUDA_12[1:]:
        shutil.copy(HERE / "stand_in_vendors/libvendors_stand_in.so", tmp_path / name)
    return {"LD_LIBRARY_PATH": f"{tmp_path}:{os.environ['LD_LIBRARY_PATH']}"}


def info(**settings):
    settings = {"CUDAVEC_DEVICE": "", "CUDAVEC_CUDA_VERSION": ""} | settings
    lines = finish(start(BUILD / "bin/cudavec", "info", **settings), False).printed.splitlines()
    rows = {line[:14].strip(): line[15:] for line in lines}
    assert "next step" not in rows or lines[-1].startswith("next step")
    return rows


def only_13(**settings):
    return info(**hiding("cudart.so.12"), **settings)


@pytest.mark.parametrize(
    "machine",
    [
        {"STAND_IN_DRIVER": "12040"},
        {"STAND_IN_CARD": "GTX 1080"},
        {"STAND_IN_FIRST_CAPABILITY": "70"},
        {"CUDAVEC_CUDA_VERSION": "12"},
        hiding("cudart.so.13"),
        hiding("nvrtc.so.13"),
    ],
)
def test_all_the_libraries_are_cuda_12s(both, machine):
    rows = info(**both, **machine)
    assert rows["device"].startswith("cuda:0 (Stand-in, sm_") and "next step" not in rows
    assert rows["cudart"].endswith("libcudart.so.12")
    assert [
        os.path.basename(rows[name]) for name in ("nvrtc", "cublas", "cusolver", "cufft")
    ] == CUDA_12


def test_python_finds_cuda_12s_wheels(both, tmp_path):
    files = ["libcudart.so.12", *CUDA_12]
    wheels = ["cuda_runtime", "cuda_nvrtc", "cublas", "cusolver", "cufft"]
    places = [
        tmp_path / "nvidia" / wheel / "lib" / file
        for wheel, file in zip(wheels, files, strict=True)
    ]
    for place in places:
        place.parent.mkdir(parents=True)
        (tmp_path / place.name).rename(place)
    code = """import cudavec
for name in "cudart", "nvrtc", "cublas", "cusolver", "cufft":
    print(cudavec.dependency_path(name))"""
    path = f"{tmp_path}:{os.environ['PYTHONPATH']}"
    settings = {"PYTHONPATH": path, "CUDAVEC_CUDA_VERSION": "", "STAND_IN_CARD": "GTX 1080"}
    found = finish(start(sys.executable, "-c", code, **settings)).printed.splitlines()
    assert [os.path.normpath(file) for file in found] == [str(place) for place in places]


def test_the_newer_serves_where_both_would(both):
    rows = info(**both)
    assert rows["cudart"].endswith("libcudart.so.13") and rows["nvrtc"].endswith("libnvrtc.so.13")


def test_the_other_version_never_fills_a_gap(both):
    rows = info(**both, **hiding("cublas.so.13"))
    assert rows["cublas"].startswith("missing") and "libcublas.so.13" in rows["cublas"]


@pytest.mark.parametrize("version", ["12", "13"])
def test_either_cudart_describes_the_card(both, version):
    rows = info(**both, STAND_IN_CARD="RTX 4090", CUDAVEC_CUDA_VERSION=version)
    assert rows["device"] == "cuda:0 (Stand-in, sm_89, 128 multiprocessors, 16.0 GiB)"


@pytest.mark.parametrize("forced", ["", "cuda"])
def test_a_gpu_that_is_too_old_is_passed_over(forced):
    rows = only_13(STAND_IN_FIRST_CAPABILITY="61", CUDAVEC_DEVICE=forced)
    assert rows["device"].startswith("cuda:1 (") and "next step" not in rows
    assert "cuda:0 needs CUDA 12" in rows["other device"]


@pytest.mark.parametrize(
    ("machine", "reason", "advice"),
    [
        ({"STAND_IN_DRIVER": "0"}, "there is no NVIDIA driver", "install NVIDIA's driver"),
        ({"STAND_IN_DRIVER": "12040"}, "is for CUDA 12.4, and too old for CUDA 13", "[cuda12]"),
        ({"STAND_IN_DRIVER": "11080"}, "is for CUDA 11.8", "update NVIDIA's driver"),
        ({"STAND_IN_CARD": "GTX 1080"}, "compute capability 6.1", "[cuda12]"),
        ({"STAND_IN_CAPABILITY": "52"}, "is 5.2, and the least is 6.0", "a newer GPU"),
        ({"STAND_IN_GPUS": "0"}, "CUDA finds no GPU", "CUDA_VISIBLE_DEVICES"),
        ({"CUDAVEC_DEVICE": "cpu"}, "CUDAVEC_DEVICE is cpu", "unset CUDAVEC_DEVICE"),
        ({"CUDAVEC_CUDA_VERSION": "11"}, "use 12 or 13", "unset CUDAVEC_CUDA_VERSION"),
    ],
)
def test_the_cpu_comes_with_a_reason_and_a_next_step(machine, reason, advice):
    rows = only_13(**machine)
    assert rows["device"].startswith("cpu (")
    assert reason in rows["why the CPU"] and advice in rows["next step"]


def test_with_no_libraries_both_versions_are_named():
    rows = info(**hiding("so.1"))
    assert "cannot load libcudart.so.13 or libcudart.so.12" in rows["why the CPU"]
    assert "[cuda]" in rows["next step"] and "[cuda12]" in rows["next step"]


def test_a_gpu_with_no_kernels_has_a_next_step():
    assert "install NVRTC" in info(**hiding("nvrtc"), CUDAVEC_CUDA_VERSION="13")["next step"]


def test_a_forced_gpu_that_is_not_there_has_a_next_step():
    assert "unset CUDAVEC_DEVICE" in only_13(CUDAVEC_DEVICE="cuda:7")["next step"]
