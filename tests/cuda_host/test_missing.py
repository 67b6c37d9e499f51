"""A machine that lacks one of NVIDIA's libraries, or whose GPU the compiler does not know."""

import pytest
from processes import hiding, lua

ADD = "cv.eval(cv.empty(100) + 1)"


def test_without_cudart_the_default_is_the_cpu():
    code = "print(cv.default_device(), cv.ones(3):sum():item(), cv.cpu_reason())"
    device, total, reason = lua(code, CUDAVEC_DEVICE="", **hiding("cudart")).printed.split("\t")
    assert (device, total) == ("cpu", "3.0") and "cannot load libcudart.so.13" in reason


def test_without_cudart_a_forced_gpu_is_an_error():
    outcome = lua(ADD, check=False, **hiding("cudart"))
    assert outcome.status == 1 and "no device cuda:0: cannot load libcudart.so.13" in outcome.log


@pytest.mark.parametrize(
    ("library", "work"),
    [("nvrtc", "x + 1"), ("cublas", "x:mm(x)"), ("cufft", "x:fft()")],
)
def test_the_error_names_the_library_and_other_work_goes_on(library, work):
    code = f"""
        x = cv.empty({{64, 64}}, "complex64")
        print(pcall(function() cv.eval({work}) end))
        print(cv.array({{1, 2}}):cpu():sum():item())"""
    failure, total = lua(code, **hiding(library)).printed.splitlines()
    assert failure.startswith("false") and f"lib{library}.so" in failure
    assert total == "3.0"


def test_a_newer_gpu_gets_ptx(tmp_path):
    outcome = lua(ADD, STAND_IN_CAPABILITY="990", CUDAVEC_CACHE_DIR=tmp_path)
    assert outcome.launches == ["map"] and outcome.compiles[0].startswith("compute_")


def test_the_gpu_before_sm_75_is_refused():
    outcome = lua(ADD, check=False, STAND_IN_CAPABILITY="72")
    assert outcome.status == 1 and "cannot compile for compute capability 7.2" in outcome.log
