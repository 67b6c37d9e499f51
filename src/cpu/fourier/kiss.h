/* Compiles KISS FFT into the including file, for numbers of the type `lanes`: `real`, or a vector
 * of LANES of them. ENGINE is the prefix of its symbols.
 *
 * It allocates nothing from the heap, prints nothing and writes only to its output, as long as its
 * state is in our memory, its output is not its input, and no factor is above LARGEST_RADIX. */
#ifndef CPU_FOURIER_KISS_H
#define CPU_FOURIER_KISS_H

#ifdef _WIN32
#include <malloc.h>
#else
#include <alloca.h>
#endif

#define JOINED(a, b) a##_##b
#define PREFIXED(prefix, name) JOINED(prefix, name)
#define kiss_fft PREFIXED(ENGINE, kiss)
#define kiss_fft_alloc PREFIXED(ENGINE, kiss_alloc)
#define kiss_fft_cleanup PREFIXED(ENGINE, kiss_cleanup)
#define kiss_fft_next_fast_size PREFIXED(ENGINE, kiss_next_fast_size)
#define kiss_fft_stride PREFIXED(ENGINE, kiss_stride)

#if LANES == 1
typedef real lanes;
#else
typedef real lanes __attribute__((vector_size(LANES * sizeof(real))));
#endif

#define kiss_fft_scalar lanes
#define KISS_FFT_MALLOC(bytes) NULL
#include <_kiss_fft_guts.h>

/* Its own forms of these three serve no vector but one of SSE's. */
#undef KISS_FFT_COS
#undef KISS_FFT_SIN
#undef HALF_OF
#define KISS_FFT_COS(phase) ((lanes){0} + (real)cos(phase))
#define KISS_FFT_SIN(phase) ((lanes){0} + (real)sin(phase))
#define HALF_OF(x) ((x) * (real)0.5)

/* The butterfly for a factor above 5 takes that many points, and cannot report a failure. */
#undef KISS_FFT_TMP_ALLOC
#undef KISS_FFT_TMP_FREE
#undef KISS_FFT_ERROR
#define KISS_FFT_TMP_ALLOC(bytes) alloca(bytes)
#define KISS_FFT_TMP_FREE(block) ((void)0)
#define KISS_FFT_ERROR(...) ((void)0)

#include <kiss_fft.c> /* NOLINT(bugprone-suspicious-include) */

#endif
