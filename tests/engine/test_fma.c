/* The fused multiply-add of processors that have none, which is not the one that the library uses
 * on a machine with AVX2. */
#include "check.h"
#include "scalar/f32.h"
#include "scalar/f64.h"

static void it_rounds_once(void) {
    volatile double one = 1;
    const double small = one * 0x1p-27, tie = one * 0x1p-53;
    CHECK(fma_f64(1 + small, 1 - small, -1) == -0x1p-54);
    CHECK(fma_f64(1 + 0x1p-26, 1 + small, 0x1p-300) == 1 + 0x3p-27 + 2 * tie);
    CHECK(fma_f64(1 + 0x1p-26, 1 + small, -0x1p-300) == 1 + 0x3p-27);
    CHECK(fma_f64(one * 0x1p1023, 2, -0x1p1023) == 0x1p1023);
    CHECK(fma_f64(one * INFINITY, 2, 1) == INFINITY);
    const float near = (float)one + 0x1p-12F;
    CHECK(fma_f32(near, near, -1) == 0x1p-11F + 0x1p-24F);
    CHECK(fma_f32(near, near, 0x1p-90F) == 1 + 0x1p-11F + 0x1p-23F);
    CHECK(fma_f32(-near, near, 0x1p-90F) == -1 - 0x1p-11F);
}

int main(void) {
    it_rounds_once();
    return check_summary();
}
