"""Runs the body of a kernel whose one parameter is `int *x`, and in which `i` is the thread."""

from arrays.harness import lua


def run(body, x, grid=1, block=64, shared_bytes=0):
    assert lua("cv.device_name()") == "Stand-in", "this must not run on a real device"
    source = f'extern "C" __global__ void f(int *x) {{ const int i = threadIdx.x; {body} }}'
    launch = {"grid": grid, "block": block, "shared_bytes": shared_bytes}
    code = 'cv.raw_kernel(source, "f")(launch, x); return x'
    return lua(code, source=source, launch=launch, x=x)
