/* The commonest functions, in forms that vectorise: the C library's take one value at a time. They
 * need fused multiply-add, and take the library's place in the scalar functions. The polynomials
 * are weighted least-squares fits at Chebyshev nodes. */
#ifndef CPU_LOOPS_ELEMENTARY_H
#define CPU_LOOPS_ELEMENTARY_H

/* A loop vectorises only if everything that it calls is inlined. */
#define SCALAR static inline __attribute__((always_inline))
#include "scalar/power.h"

#define SCALAR_ELEMENTARY(name) OWN(fused_##name)
#define SCALAR_MODEST_COS OWN(modest_cos)
#define TERMS(array) array, (int)COUNT_OF(array)

SCALAR f32 exp_series_f32(f32 r) {
    const f32 terms[] = {0.5F, 0.166665405F, 0.0416664779F, 0.00836682599F, 0.00139336975F};
    return polynomial_f32(r, TERMS(terms));
}

static const f32 log_terms_f32[] = {0.666667759F, 0.399775833F, 0.298708409F};
static const f32 sin_terms_f32[] = {-0.166666538F, 0.00833211001F, -0.000195085624F};
static const f32 cos_terms_f32[] = {0.0416666456F, -0.00138873025F, 2.44308812e-05F};
static const f32 erf_terms_f32[] = {0.128379166F,  -0.376126289F,    0.112836182F,   -0.0268551242F,
                                    0.0051907259F, -0.000803065428F, 7.91990169e-05F};
static const f32 log_erfc_terms_f32[] = {-1.84960556F,   -2.63896513F,   -0.84313482F,
                                         -0.0414382741F, 0.00978558045F, -0.00174710143F,
                                         0.00016422855F};
static const f32 atan_terms_f32[] = {-0.333333146F, 0.199984411F, -0.142430444F, 0.105906198F,
                                     -0.0607089756F};
/* What is left of ln 2 and of log10(2) after the nearest float, and pi / 2 in three parts. */
static const f32 ln2_low_f32 = -0x1.05c61p-29F, log10_2_low_f32 = -0x1.ec10cp-27F;
static const f32 quarter_turn_f32[] = {0x1.921fb6p+0F, -0x1.777a5cp-25F, -0x1.ee59dap-50F};

#define T f32
#define BITS u32
#define FRACTION 23
#define BIAS 127
#define OWN(name) name##_f32
#define MATH(name) name##f
#include "cpu/loops/elementary_template.h"

static const f64 log_terms_f64[] = {0.6666666666666736, 0.39999999999405034, 0.2857142874423165,
                                    0.22222198403083,   0.18183572504150583, 0.1531385313789698,
                                    0.14797840067142343};
static const f64 sin_terms_f64[] = {-0.16666666666666627,    0.008333333333321136,
                                    -0.0001984126982877408,  2.755731332799228e-06,
                                    -2.5050700243724358e-08, 1.5893389759682302e-10};
static const f64 cos_terms_f64[] = {0.04166666666666659,    -0.0013888888888872158,
                                    2.4801587288254125e-05, -2.7557313995896176e-07,
                                    2.087567448842649e-09,  -1.1357101814847948e-11};
static const f64 erf_terms_f64[] = {
    0.12837916709551256,     -0.3761263890318347,     0.11283791670943219,
    -0.026866170643026575,   0.005223977605729029,    -0.000854832591965114,
    0.0001205529346521502,   -1.4924712509522804e-05, 1.6447154868122808e-06,
    -1.6206608356867929e-07, 1.3712628814674872e-08,  -7.783072047256754e-10};
static const f64 log_erfc_terms_f64[] = {
    -1.8496055099332482,     -2.638967514234778,      -0.8431072563594707,
    -0.04156109802225104,    0.010033825138925348,    -0.0019779009202519743,
    0.00023731511218781122,  2.630023006293485e-05,   -2.7206934637771755e-05,
    9.68293105158522e-06,    -2.1440667682202274e-06, 2.1408082727443696e-07,
    5.28655116125858e-08,    -3.134328148551217e-08,  7.950899144548644e-09,
    -1.2151542016502487e-09, 1.0805840495833514e-10,  -4.318295302863524e-12};
static const f64 atan_terms_f64[] = {
    -0.33333333333333187, 0.19999999999951737, -0.14285714280035897, 0.11111110776338258,
    -0.09090897572918241, 0.0769205721141975,  -0.0666307256542894,  0.05847676491019158,
    -0.05038408647127385, 0.03804318545258724, -0.01788514487359902};
static const f64 ln2_low_f64 = 0x1.abc9e3b39803fp-56, log10_2_low_f64 = -0x1.9dc1da994fd21p-59;
static const f64 quarter_turn_f64[] = {0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54,
                                       -0x1.f1976b7ed8fbcp-110};

#define T f64
#define BITS u64
#define FRACTION 52
#define BIAS 1023
#define OWN(name) name##_f64
#define MATH(name) name
#include "cpu/loops/elementary_template.h"

SCALAR f32 fused_pow_f32(f32 x, f32 y) {
    return (f32)signed_power(x, y, fused_exp_f64(y * fused_log_f64(fabsf(x))));
}

#undef TERMS

#endif
