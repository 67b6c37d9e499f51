/* The CudaMat interface, a drop-in for the functions of that project's cudaArith.h.
 *
 * `arr` is float, and `carr` is complex float stored as (re, im). Arrays are dense and
 * column-major, and unused dimensions have extent 1. Every `float *` is device memory; other
 * pointers are host memory. Calls are queued in order on the default stream. Success returns NULL.
 * A call that fails writes nothing, and returns the text of cv_last_error(). */
#ifndef CUDAVEC_CUDAMAT_H
#define CUDAVEC_CUDAMAT_H

#include "runtime.h"
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#define CUDA_MAXDIM 5
#define CUDA_MAXPROJ 5
#define ACCUTYPE double

typedef struct {
    size_t s[5];
} SizeND;
typedef struct {
    size_t s[5];
} Size5D;
typedef struct {
    size_t s[3];
} Size3D;
typedef struct {
    unsigned char s[5];
} BoolND;
typedef struct {
    float s[5];
} VecND;
typedef struct {
    long long s[5];
} IntND;

static const Size5D Size5DOnes = {{1, 1, 1, 1, 1}};
static const Size5D Size5DZeros = {{0, 0, 0, 0, 0}};

/* ---- The default device's properties, which are all 0 on the CPU ---- */

/* Reads them again. No other call needs it. */
const char *SetDeviceProperties(void);
/* To call this, include cuda_runtime_api.h, which defines the struct. */
struct cudaDeviceProp GetDeviceProp(void);
int GetMaxThreads(void);
long GetMaxBlocksX(void);
/* maxGridSize[0] * maxGridSize[1] * maxThreadsDim[0] */
size_t CUDAmaxSize(void);
/* 512 */
int ReduceThreadsDef(void);
/* 0 until the first reduction of a whole array, then 65536 */
size_t GetCurrentRedSize(void);

/* ---- Binary operations ----
 * A name gives the left operand, the operation and the right operand. `out` is complex if either
 * operand is, but comparisons give reals. max and min give x if it is strictly beyond the other
 * operand, by magnitude if either is complex. besselj takes its order on the left. */

/* Two arrays. With `rank` 0 both have n elements. Otherwise `out` has the first `rank` extents of
 * `shape`, and each operand has extent 1 where its flag is set. arr_atan2_arr is atan2(y, x). */
const char *CUDAarr_plus_arr(float *x, float *y, float *out, size_t n, int rank, SizeND shape,
                             BoolND x_single, BoolND y_single);
const char *CUDAarr_plus_carr(float *x, float *y, float *out, size_t n, int rank, SizeND shape,
                              BoolND x_single, BoolND y_single);
const char *CUDAarr_minus_arr(float *x, float *y, float *out, size_t n, int rank, SizeND shape,
                              BoolND x_single, BoolND y_single);
const char *CUDAarr_minus_carr(float *x, float *y, float *out, size_t n, int rank, SizeND shape,
                               BoolND x_single, BoolND y_single);
const char *CUDAarr_times_arr(float *x, float *y, float *out, size_t n, int rank, SizeND shape,
                              BoolND x_single, BoolND y_single);
const char *CUDAarr_times_carr(float *x, float *y, float *out, size_t n, int rank, SizeND shape,
                               BoolND x_single, BoolND y_single);
const char *CUDAarr_divide_arr(float *x, float *y, float *out, size_t n, int rank, SizeND shape,
                               BoolND x_single, BoolND y_single);
const char *CUDAarr_divide_carr(float *x, float *y, float *out, size_t n, int rank, SizeND shape,
                                BoolND x_single, BoolND y_single);
const char *CUDAarr_max_arr(float *x, float *y, float *out, size_t n, int rank, SizeND shape,
                            BoolND x_single, BoolND y_single);
const char *CUDAarr_max_carr(float *x, float *y, float *out, size_t n, int rank, SizeND shape,
                             BoolND x_single, BoolND y_single);
const char *CUDAarr_min_arr(float *x, float *y, float *out, size_t n, int rank, SizeND shape,
                            BoolND x_single, BoolND y_single);
const char *CUDAarr_min_carr(float *x, float *y, float *out, size_t n, int rank, SizeND shape,
                             BoolND x_single, BoolND y_single);
const char *CUDAarr_equals_arr(float *x, float *y, float *out, size_t n, int rank, SizeND shape,
                               BoolND x_single, BoolND y_single);
const char *CUDAarr_equals_carr(float *x, float *y, float *out, size_t n, int rank, SizeND shape,
                                BoolND x_single, BoolND y_single);
const char *CUDAarr_unequals_arr(float *x, float *y, float *out, size_t n, int rank, SizeND shape,
                                 BoolND x_single, BoolND y_single);
const char *CUDAarr_unequals_carr(float *x, float *y, float *out, size_t n, int rank, SizeND shape,
                                  BoolND x_single, BoolND y_single);
const char *CUDAcarr_plus_arr(float *x, float *y, float *out, size_t n, int rank, SizeND shape,
                              BoolND x_single, BoolND y_single);
const char *CUDAcarr_plus_carr(float *x, float *y, float *out, size_t n, int rank, SizeND shape,
                               BoolND x_single, BoolND y_single);
const char *CUDAcarr_minus_arr(float *x, float *y, float *out, size_t n, int rank, SizeND shape,
                               BoolND x_single, BoolND y_single);
const char *CUDAcarr_minus_carr(float *x, float *y, float *out, size_t n, int rank, SizeND shape,
                                BoolND x_single, BoolND y_single);
const char *CUDAcarr_times_arr(float *x, float *y, float *out, size_t n, int rank, SizeND shape,
                               BoolND x_single, BoolND y_single);
const char *CUDAcarr_times_carr(float *x, float *y, float *out, size_t n, int rank, SizeND shape,
                                BoolND x_single, BoolND y_single);
const char *CUDAcarr_divide_arr(float *x, float *y, float *out, size_t n, int rank, SizeND shape,
                                BoolND x_single, BoolND y_single);
const char *CUDAcarr_divide_carr(float *x, float *y, float *out, size_t n, int rank, SizeND shape,
                                 BoolND x_single, BoolND y_single);
const char *CUDAcarr_max_arr(float *x, float *y, float *out, size_t n, int rank, SizeND shape,
                             BoolND x_single, BoolND y_single);
const char *CUDAcarr_max_carr(float *x, float *y, float *out, size_t n, int rank, SizeND shape,
                              BoolND x_single, BoolND y_single);
const char *CUDAcarr_min_arr(float *x, float *y, float *out, size_t n, int rank, SizeND shape,
                             BoolND x_single, BoolND y_single);
const char *CUDAcarr_min_carr(float *x, float *y, float *out, size_t n, int rank, SizeND shape,
                              BoolND x_single, BoolND y_single);
const char *CUDAcarr_equals_arr(float *x, float *y, float *out, size_t n, int rank, SizeND shape,
                                BoolND x_single, BoolND y_single);
const char *CUDAcarr_equals_carr(float *x, float *y, float *out, size_t n, int rank, SizeND shape,
                                 BoolND x_single, BoolND y_single);
const char *CUDAcarr_unequals_arr(float *x, float *y, float *out, size_t n, int rank, SizeND shape,
                                  BoolND x_single, BoolND y_single);
const char *CUDAcarr_unequals_carr(float *x, float *y, float *out, size_t n, int rank, SizeND shape,
                                   BoolND x_single, BoolND y_single);
const char *CUDAarr_power_arr(float *x, float *y, float *out, size_t n, int rank, SizeND shape,
                              BoolND x_single, BoolND y_single);
const char *CUDAarr_complex_arr(float *x, float *y, float *out, size_t n, int rank, SizeND shape,
                                BoolND x_single, BoolND y_single);
const char *CUDAarr_or_arr(float *x, float *y, float *out, size_t n, int rank, SizeND shape,
                           BoolND x_single, BoolND y_single);
const char *CUDAarr_and_arr(float *x, float *y, float *out, size_t n, int rank, SizeND shape,
                            BoolND x_single, BoolND y_single);
const char *CUDAarr_smaller_arr(float *x, float *y, float *out, size_t n, int rank, SizeND shape,
                                BoolND x_single, BoolND y_single);
const char *CUDAarr_larger_arr(float *x, float *y, float *out, size_t n, int rank, SizeND shape,
                               BoolND x_single, BoolND y_single);
const char *CUDAarr_smallerequal_arr(float *x, float *y, float *out, size_t n, int rank,
                                     SizeND shape, BoolND x_single, BoolND y_single);
const char *CUDAarr_largerequal_arr(float *x, float *y, float *out, size_t n, int rank,
                                    SizeND shape, BoolND x_single, BoolND y_single);
const char *CUDAarr_besselj_arr(float *x, float *y, float *out, size_t n, int rank, SizeND shape,
                                BoolND x_single, BoolND y_single);
const char *CUDAarr_atan2_arr(float *x, float *y, float *out, size_t n, int rank, SizeND shape,
                              BoolND x_single, BoolND y_single);

/* A real array and a real constant. The array is the first argument in both orders. */
const char *CUDAarr_plus_const(float *x, float k, float *out, size_t n);
const char *CUDAarr_minus_const(float *x, float k, float *out, size_t n);
const char *CUDAarr_times_const(float *x, float k, float *out, size_t n);
const char *CUDAarr_divide_const(float *x, float k, float *out, size_t n);
const char *CUDAarr_max_const(float *x, float k, float *out, size_t n);
const char *CUDAarr_min_const(float *x, float k, float *out, size_t n);
const char *CUDAarr_equals_const(float *x, float k, float *out, size_t n);
const char *CUDAarr_unequals_const(float *x, float k, float *out, size_t n);
const char *CUDAarr_power_const(float *x, float k, float *out, size_t n);
const char *CUDAarr_complex_const(float *x, float k, float *out, size_t n);
const char *CUDAarr_or_const(float *x, float k, float *out, size_t n);
const char *CUDAarr_and_const(float *x, float k, float *out, size_t n);
const char *CUDAarr_smaller_const(float *x, float k, float *out, size_t n);
const char *CUDAarr_larger_const(float *x, float k, float *out, size_t n);
const char *CUDAarr_smallerequal_const(float *x, float k, float *out, size_t n);
const char *CUDAarr_largerequal_const(float *x, float k, float *out, size_t n);
const char *CUDAarr_besselj_const(float *x, float k, float *out, size_t n);
const char *CUDAarr_atan2_const(float *x, float k, float *out, size_t n);
const char *CUDAconst_plus_arr(float *x, float k, float *out, size_t n);
const char *CUDAconst_minus_arr(float *x, float k, float *out, size_t n);
const char *CUDAconst_times_arr(float *x, float k, float *out, size_t n);
const char *CUDAconst_divide_arr(float *x, float k, float *out, size_t n);
const char *CUDAconst_max_arr(float *x, float k, float *out, size_t n);
const char *CUDAconst_min_arr(float *x, float k, float *out, size_t n);
const char *CUDAconst_equals_arr(float *x, float k, float *out, size_t n);
const char *CUDAconst_unequals_arr(float *x, float k, float *out, size_t n);
const char *CUDAconst_power_arr(float *x, float k, float *out, size_t n);
const char *CUDAconst_complex_arr(float *x, float k, float *out, size_t n);
const char *CUDAconst_or_arr(float *x, float k, float *out, size_t n);
const char *CUDAconst_and_arr(float *x, float k, float *out, size_t n);
const char *CUDAconst_smaller_arr(float *x, float k, float *out, size_t n);
const char *CUDAconst_larger_arr(float *x, float k, float *out, size_t n);
const char *CUDAconst_smallerequal_arr(float *x, float k, float *out, size_t n);
const char *CUDAconst_largerequal_arr(float *x, float k, float *out, size_t n);
const char *CUDAconst_besselj_arr(float *x, float k, float *out, size_t n);
const char *CUDAconst_atan2_arr(float *x, float k, float *out, size_t n);

/* A complex array and a complex constant. */
const char *CUDAcarr_plus_const(float *x, float k_re, float k_im, float *out, size_t n);
const char *CUDAcarr_minus_const(float *x, float k_re, float k_im, float *out, size_t n);
const char *CUDAcarr_times_const(float *x, float k_re, float k_im, float *out, size_t n);
const char *CUDAcarr_divide_const(float *x, float k_re, float k_im, float *out, size_t n);
const char *CUDAcarr_max_const(float *x, float k_re, float k_im, float *out, size_t n);
const char *CUDAcarr_min_const(float *x, float k_re, float k_im, float *out, size_t n);
const char *CUDAcarr_equals_const(float *x, float k_re, float k_im, float *out, size_t n);
const char *CUDAcarr_unequals_const(float *x, float k_re, float k_im, float *out, size_t n);
const char *CUDAconst_plus_carr(float *x, float k_re, float k_im, float *out, size_t n);
const char *CUDAconst_minus_carr(float *x, float k_re, float k_im, float *out, size_t n);
const char *CUDAconst_times_carr(float *x, float k_re, float k_im, float *out, size_t n);
const char *CUDAconst_divide_carr(float *x, float k_re, float k_im, float *out, size_t n);
const char *CUDAconst_max_carr(float *x, float k_re, float k_im, float *out, size_t n);
const char *CUDAconst_min_carr(float *x, float k_re, float k_im, float *out, size_t n);
const char *CUDAconst_equals_carr(float *x, float k_re, float k_im, float *out, size_t n);
const char *CUDAconst_unequals_carr(float *x, float k_re, float k_im, float *out, size_t n);
const char *CUDAconst_power_carr(float *x, float k_re, float k_im, float *out, size_t n);

/* A real array and a complex constant. */
const char *CUDAarr_plus_Cconst(float *x, float k_re, float k_im, float *out, size_t n);
const char *CUDAarr_minus_Cconst(float *x, float k_re, float k_im, float *out, size_t n);
const char *CUDAarr_times_Cconst(float *x, float k_re, float k_im, float *out, size_t n);
const char *CUDAarr_divide_Cconst(float *x, float k_re, float k_im, float *out, size_t n);
const char *CUDAarr_max_Cconst(float *x, float k_re, float k_im, float *out, size_t n);
const char *CUDAarr_min_Cconst(float *x, float k_re, float k_im, float *out, size_t n);
const char *CUDAarr_equals_Cconst(float *x, float k_re, float k_im, float *out, size_t n);
const char *CUDAarr_unequals_Cconst(float *x, float k_re, float k_im, float *out, size_t n);
const char *CUDACconst_plus_arr(float *x, float k_re, float k_im, float *out, size_t n);
const char *CUDACconst_minus_arr(float *x, float k_re, float k_im, float *out, size_t n);
const char *CUDACconst_times_arr(float *x, float k_re, float k_im, float *out, size_t n);
const char *CUDACconst_divide_arr(float *x, float k_re, float k_im, float *out, size_t n);
const char *CUDACconst_max_arr(float *x, float k_re, float k_im, float *out, size_t n);
const char *CUDACconst_min_arr(float *x, float k_re, float k_im, float *out, size_t n);
const char *CUDACconst_equals_arr(float *x, float k_re, float k_im, float *out, size_t n);
const char *CUDACconst_unequals_arr(float *x, float k_re, float k_im, float *out, size_t n);
const char *CUDACconst_power_arr(float *x, float k_re, float k_im, float *out, size_t n);

/* ---- Unary operations, fills and flags ---- */

/* abs, real, imag, phase, isnan and isinf give reals. round takes halves away from 0, sinc is
 * sin(x) / x, and phase_arr is always 0. */
const char *CUDAuminus_arr(float *x, float *out, size_t n);
const char *CUDAuminus_carr(float *x, float *out, size_t n);
const char *CUDAsign_arr(float *x, float *out, size_t n);
const char *CUDAsign_carr(float *x, float *out, size_t n);
const char *CUDAround_arr(float *x, float *out, size_t n);
const char *CUDAround_carr(float *x, float *out, size_t n);
const char *CUDAfloor_arr(float *x, float *out, size_t n);
const char *CUDAfloor_carr(float *x, float *out, size_t n);
const char *CUDAceil_arr(float *x, float *out, size_t n);
const char *CUDAceil_carr(float *x, float *out, size_t n);
const char *CUDAabs_arr(float *x, float *out, size_t n);
const char *CUDAabs_carr(float *x, float *out, size_t n);
const char *CUDAreal_arr(float *x, float *out, size_t n);
const char *CUDAreal_carr(float *x, float *out, size_t n);
const char *CUDAimag_arr(float *x, float *out, size_t n);
const char *CUDAimag_carr(float *x, float *out, size_t n);
const char *CUDAconj_arr(float *x, float *out, size_t n);
const char *CUDAconj_carr(float *x, float *out, size_t n);
const char *CUDAphase_arr(float *x, float *out, size_t n);
const char *CUDAphase_carr(float *x, float *out, size_t n);
const char *CUDAisnan_arr(float *x, float *out, size_t n);
const char *CUDAisnan_carr(float *x, float *out, size_t n);
const char *CUDAisinf_arr(float *x, float *out, size_t n);
const char *CUDAisinf_carr(float *x, float *out, size_t n);
const char *CUDAexp_arr(float *x, float *out, size_t n);
const char *CUDAexp_carr(float *x, float *out, size_t n);
const char *CUDAlog_arr(float *x, float *out, size_t n);
const char *CUDAlog_carr(float *x, float *out, size_t n);
const char *CUDAlog10_arr(float *x, float *out, size_t n);
const char *CUDAlog10_carr(float *x, float *out, size_t n);
const char *CUDAsqrt_arr(float *x, float *out, size_t n);
const char *CUDAsqrt_carr(float *x, float *out, size_t n);
const char *CUDAsin_arr(float *x, float *out, size_t n);
const char *CUDAsin_carr(float *x, float *out, size_t n);
const char *CUDAcos_arr(float *x, float *out, size_t n);
const char *CUDAcos_carr(float *x, float *out, size_t n);
const char *CUDAsinh_arr(float *x, float *out, size_t n);
const char *CUDAsinh_carr(float *x, float *out, size_t n);
const char *CUDAcosh_arr(float *x, float *out, size_t n);
const char *CUDAcosh_carr(float *x, float *out, size_t n);
const char *CUDAsinc_arr(float *x, float *out, size_t n);
const char *CUDAsinc_carr(float *x, float *out, size_t n);
const char *CUDAnot_arr(float *x, float *out, size_t n);
const char *CUDAtan_arr(float *x, float *out, size_t n);
const char *CUDAset_arr(float k, float *out, size_t n);
const char *CUDAset_carr(float k_re, float k_im, float *out, size_t n);

/* The float at `flag` becomes 1 if an element is not 0 (any), or is NaN, infinite or not real
 * (isIllegal). Otherwise it keeps its value. */
const char *CUDAany_arr(float *x, float *flag, size_t n);
const char *CUDAany_carr(float *x, float *flag, size_t n);
const char *CUDAisIllegal_arr(float *x, float *flag, size_t n);
const char *CUDAisIllegal_carr(float *x, float *flag, size_t n);

/* ---- Reductions ----
 * Sums accumulate in double. Of equal extremes the first wins; a NaN counts only in first place. */

/* `result` is in host memory: the sum; re and im; how many are above 0; the extreme and its index.
 */
const char *CUDAsum_arr(float *x, size_t n, double *result);
const char *CUDAsum_carr(float *x, size_t n, double *result);
const char *CUDAsumpos_arr(float *x, size_t n, double *result);
const char *CUDAmax_arr(float *x, size_t n, double *result);
const char *CUDAmin_arr(float *x, size_t n, double *result);

/* Along dimension `dim`, from 1 to 5, over the elements whose `mask` is not 0. Where there are
 * none, `out` is 0 and `where` is -1. `mask` and `where` may be NULL. */
const char *CUDApsum_arr(float *x, float *mask, float *out, size_t shape[5], int dim);
const char *CUDApsum_carr(float *x, float *mask, float *out, size_t shape[5], int dim);
const char *CUDApmax_arr(float *x, float *mask, float *out, float *where, size_t shape[5], int dim);
const char *CUDApmin_arr(float *x, float *mask, float *out, float *where, size_t shape[5], int dim);

/* ---- Block copies ---- */

/* dst[dst_start + q dst_step] = src[src_start + q src_step] for each q in the box `count`. Steps
 * are signed. T exchanges q0 and q1 on the destination's side, and CT also conjugates. */
const char *CUDAarr_3dsubcpy_arr(float *src, float *dst, size_t src_shape[3], size_t dst_shape[3],
                                 size_t src_start[3], size_t count[3], long long dst_start[3]);
const char *CUDAarr_3dsubcpy_carr(float *src, float *dst, size_t src_shape[3], size_t dst_shape[3],
                                  size_t src_start[3], size_t count[3], long long dst_start[3]);
const char *CUDAcarr_3dsubcpy_carr(float *src, float *dst, size_t src_shape[3], size_t dst_shape[3],
                                   size_t src_start[3], size_t count[3], long long dst_start[3]);
const char *CUDAarr_3dsubcpyT_arr(float *src, float *dst, size_t src_shape[3], size_t dst_shape[3],
                                  size_t src_start[3], size_t count[3], long long dst_start[3]);
const char *CUDAcarr_3dsubcpyT_carr(float *src, float *dst, size_t src_shape[3],
                                    size_t dst_shape[3], size_t src_start[3], size_t count[3],
                                    long long dst_start[3]);
const char *CUDAcarr_3dsubcpyCT_carr(float *src, float *dst, size_t src_shape[3],
                                     size_t dst_shape[3], size_t src_start[3], size_t count[3],
                                     long long dst_start[3]);
const char *CUDAarr_5dsubcpy_arr(float *src, float *dst, Size5D src_shape, Size5D dst_shape,
                                 Size5D src_start, Size5D count, Size5D dst_start, Size5D src_step,
                                 Size5D dst_step);
const char *CUDAarr_5dsubcpy_carr(float *src, float *dst, Size5D src_shape, Size5D dst_shape,
                                  Size5D src_start, Size5D count, Size5D dst_start, Size5D src_step,
                                  Size5D dst_step);
const char *CUDAcarr_5dsubcpy_carr(float *src, float *dst, Size5D src_shape, Size5D dst_shape,
                                   Size5D src_start, Size5D count, Size5D dst_start,
                                   Size5D src_step, Size5D dst_step);
const char *CUDAarr_5dsubcpyT_arr(float *src, float *dst, Size5D src_shape, Size5D dst_shape,
                                  Size5D src_start, Size5D count, Size5D dst_start, Size5D src_step,
                                  Size5D dst_step);
const char *CUDAcarr_5dsubcpyT_carr(float *src, float *dst, Size5D src_shape, Size5D dst_shape,
                                    Size5D src_start, Size5D count, Size5D dst_start,
                                    Size5D src_step, Size5D dst_step);
const char *CUDAcarr_5dsubcpyCT_carr(float *src, float *dst, Size5D src_shape, Size5D dst_shape,
                                     Size5D src_start, Size5D count, Size5D dst_start,
                                     Size5D src_step, Size5D dst_step);

/* dst[dst_start + q dst_step] = k */
const char *CUDAconst_3dsubcpy_arr(float *dst, float k_re, float k_im, size_t dst_shape[3],
                                   size_t count[3], size_t dst_start[3]);
const char *CUDAcconst_3dsubcpy_carr(float *dst, float k_re, float k_im, size_t dst_shape[3],
                                     size_t count[3], size_t dst_start[3]);
const char *CUDAconst_5dsubcpy_arr(float *dst, float k_re, float k_im, Size5D dst_shape,
                                   Size5D count, Size5D dst_start, Size5D dst_step);
const char *CUDAcconst_5dsubcpy_carr(float *dst, float k_re, float k_im, Size5D dst_shape,
                                     Size5D count, Size5D dst_start, Size5D dst_step);

/* dst[p] = src[p mod src_shape] */
const char *CUDAarr_3drepcpy_arr(float *src, float *dst, size_t src_shape[3], size_t dst_shape[3]);
const char *CUDAcarr_3drepcpy_carr(float *src, float *dst, size_t src_shape[3],
                                   size_t dst_shape[3]);
const char *CUDAarr_5drepcpy_arr(float *src, float *dst, size_t src_shape[5], size_t dst_shape[5]);
const char *CUDAcarr_5drepcpy_carr(float *src, float *dst, size_t src_shape[5],
                                   size_t dst_shape[5]);

/* Element s of `vec`, for each in the box, pairs with (s + mat_start[0], s + mat_start[1]) of
 * `mat`. set writes `mat`, and get writes `vec`. */
const char *CUDAarr_diag_set(float *vec, float *mat, size_t vec_shape[3], size_t mat_shape[3],
                             size_t vec_start[3], size_t count[3], long long mat_start[3]);
const char *CUDAarr_diag_get(float *vec, float *mat, size_t vec_shape[3], size_t mat_shape[3],
                             size_t vec_start[3], size_t count[3], long long mat_start[3]);
const char *CUDAcarr_diag_set(float *vec, float *mat, size_t vec_shape[3], size_t mat_shape[3],
                              size_t vec_start[3], size_t count[3], long long mat_start[3]);
const char *CUDAcarr_diag_get(float *vec, float *mat, size_t vec_shape[3], size_t mat_shape[3],
                              size_t vec_start[3], size_t count[3], long long mat_start[3]);

/* ---- Indexing. Masks and lists are real. Where targets repeat, one of the writes wins. ---- */

/* subsref copies the elements of x under the mask to `packed`, and subsasgn copies them back.
 * `found`, in host memory, gets their number. */
const char *CUDAarr_subsref_arr(float *x, float *mask, float *packed, size_t n, size_t *found);
const char *CUDAarr_subsasgn_arr(float *x, float *mask, float *packed, size_t n, size_t *found);
const char *CUDAcarr_subsref_arr(float *x, float *mask, float *packed, size_t n, size_t *found);
const char *CUDAcarr_subsasgn_arr(float *x, float *mask, float *packed, size_t n, size_t *found);

/* out = k wherever the mask is not 0 */
const char *CUDAarr_boolassign_const(float *mask, float k, float *out, size_t n);
const char *CUDAcarr_boolassign_const(float *mask, float k_re, float k_im, float *out, size_t n);

/* By n linear indices, which are truncated; a negative one means 0. At one that is NaN or past
 * the end, a read gives NaN and a write is skipped. Without `x_length`, x ends where its CudaMalloc
 * block does. The _vec forms ignore their last four arguments. */
const char *CUDAarr_subsref_ind(float *x, float *list, float *out, size_t x_length, size_t n);
const char *CUDAcarr_subsref_ind(float *x, float *list, float *out, size_t x_length, size_t n);
const char *CUDAarr_subsasgn_ind(float *values, float *list, float *x, size_t x_length, size_t n);
const char *CUDAcarr_subsasgn_ind(float *values, float *list, float *x, size_t x_length, size_t n);
const char *CUDAarr_subsref_vec(float *x, float *list, float *out, size_t n, int rank, SizeND shape,
                                BoolND x_single, BoolND y_single);
const char *CUDAcarr_subsref_vec(float *x, float *list, float *out, size_t n, int rank,
                                 SizeND shape, BoolND x_single, BoolND y_single);
const char *CUDAarr_subsasgn_vec(float *values, float *list, float *x, size_t n, int rank,
                                 SizeND shape, BoolND x_single, BoolND y_single);
const char *CUDAcarr_subsasgn_vec(float *values, float *list, float *x, size_t n, int rank,
                                  SizeND shape, BoolND x_single, BoolND y_single);
const char *CUDAarr_subsasgn_const(float *list, float k, float *x, size_t n);
const char *CUDAarr_subsasgn_Cconst(float *list, float k_re, float k_im, float *x, size_t n);
const char *CUDAcarr_subsasgn_const(float *list, float k_re, float k_im, float *x, size_t n);

/* By a list for each of the first `rank` dimensions, which starts at lists[d * rows]. Indices are
 * truncated and wrap around. subsrefND writes `block`, and the others write x. */
const char *CUDAarr_subsrefND_ind(float *x, float *lists, float *block, SizeND x_shape,
                                  SizeND block_shape, size_t rows, size_t rank);
const char *CUDAarr_subsasgnND_ind(float *x, float *lists, float *block, SizeND x_shape,
                                   SizeND block_shape, size_t rows, size_t rank);
const char *CUDAcarr_subsrefND_ind(float *x, float *lists, float *block, SizeND x_shape,
                                   SizeND block_shape, size_t rows, size_t rank);
const char *CUDAcarr_subsasgnND_ind(float *x, float *lists, float *block, SizeND x_shape,
                                    SizeND block_shape, size_t rows, size_t rank);
const char *CUDAarr_subsasgnND_const_ind(float *x, float *lists, float k, SizeND x_shape,
                                         SizeND block_shape, size_t rows, size_t rank);
const char *CUDAarr_subsasgnND_Cconst_ind(float *x, float *lists, float k_re, float k_im,
                                          SizeND x_shape, SizeND block_shape, size_t rows,
                                          size_t rank);
const char *CUDAcarr_subsasgnND_const_ind(float *x, float *lists, float k_re, float k_im,
                                          SizeND x_shape, SizeND block_shape, size_t rows,
                                          size_t rank);

/* ---- Differences, shifts and permutations ---- */

/* out[p] = x[j + stride] - x[j], where j is the linear index of p mod x_shape */
const char *CUDAdiff_arrSizeConst(float *x, float *out, float stride, SizeND x_shape,
                                  SizeND out_shape, size_t n);
const char *CUDAdiff_carrSizeConst(float *x, float *out, float stride, SizeND x_shape,
                                   SizeND out_shape, size_t n);

/* out[p] = x[(p - shift) mod shape], with signed shifts */
const char *CUDAarr_circshift_vec(float *x, size_t shift[5], float *out, size_t shape[5], size_t n);
const char *CUDAcarr_circshift_vec(float *x, size_t shift[5], float *out, size_t shape[5],
                                   size_t n);

/* Dimension d of `out` is dimension order[d] of x, or has extent 1 if that is 5 or more. */
const char *CUDAarr_permute_vec(float *x, size_t order[5], float *out, size_t shape[5], size_t n);
const char *CUDAcarr_permute_vec(float *x, size_t order[5], float *out, size_t shape[5], size_t n);

/* ---- Scaled shifts for FFTs. They return -1 on failure, and `out` may be x. ---- */

/* out[(p + h) mod shape] = k x[p], with h = turn * direction * floor(shape / 2). Success returns
 * GetMaxThreads(). */
int CUDAarr_times_const_rotate(float *x, float k, float *out, SizeND shape, SizeND turn, int rank,
                               int is_complex, int direction);

/* Of complex data in up to three dimensions: k x[p] (-1)^(p0 + p1 + shape[1] p2), and
 * k fftshift(x). Success returns 0. */
int CUDAarr_times_const_checkerboard(float *x, float k, float *out, size_t *shape, int rank);
int CUDAarr_times_const_scramble(float *x, float k, float *out, size_t *shape, int rank);

/* ---- Coordinates ---- */

/* With t = first + p (end - first) / shape: the sum of t, its length, and atan2(t0, t1). */
const char *CUDAarr_xyz_2vec(float *out, VecND first, VecND end, SizeND shape, size_t n);
const char *CUDAarr_rr_2vec(float *out, VecND first, VecND end, SizeND shape, size_t n);
const char *CUDAarr_phiphi_2vec(float *out, VecND first, VecND end, SizeND shape, size_t n);

/* ---- Stencils ---- */

/* Cyclic correlation in the first `rank` dimensions, centred on floor(kernel_shape / 2). The image
 * is real in both forms. */
const char *CUDAarr_conv_arr(float *kernel, float *image, float *out, SizeND kernel_shape,
                             SizeND image_shape, size_t ignored, size_t rank);
const char *CUDAcarr_conv_arr(float *kernel, float *image, float *out, SizeND kernel_shape,
                              SizeND image_shape, size_t ignored, size_t rank);

/* Correlation with a 3 x 3 x 3 kernel, with zeros outside the image. */
const char *CUDA3DConv(float *image, float *kernel, float *out, SizeND shape);

/* Cyclic central second differences: a plane of n floats for each pair i <= j < rank. */
const char *CUDAHessianCyc(float *x, float *out, SizeND shape, SizeND ignored, size_t n,
                           size_t rank);

/* ---- The eigenvalues and eigenvectors of a symmetric matrix at each of n pixels ----
 * Arrays are planar, and `matrices` holds the upper triangle by rows. last reads it, and recomp
 * writes it. 2D has one vector, that of the first value; 3D has three, by ascending value. */
const char *CUDAsvd2D_last(float *matrices, float *values, float *vectors, size_t n);
const char *CUDAsvd2D_recomp(float *matrices, float *values, float *vectors, size_t n);
const char *CUDAsvd3D_last(float *matrices, float *values, float *vectors, size_t n);
const char *CUDAsvd3D_recomp(float *matrices, float *values, float *vectors, size_t n);

#ifdef __cplusplus
}
#endif

#endif
