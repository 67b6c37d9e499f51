/* cudavec: GPU arrays for any host. This header is the whole cv_* interface; the drop-in
 * interfaces have headers of their own beside its parts, in cudavec/.
 *
 * Conventions:
 * - Results come first, then inputs, then options. CV_OK is success. On failure nothing has
 * changed, results are untouched, and cv_last_error() names the function and the cause.
 * - The caller owns each array that it receives and gives it back with cv_release(). Inputs are
 *   only read, and stay the caller's.
 * - Where a function has several results, pass NULL for those that are not wanted.
 * - A list is a pointer followed by its length.
 * - Axes count from 0, and negative ones from the end. Calls that take or return positions along an
 *   axis take an `origin`, 0 or 1, to count them from; negative positions count from the end.
 * - Any thread may call any function.
 * - Notes beside parameters and @tags in comments are for bindings, through cv_describe(). C has no
 *   defaults: pass every argument. */
#ifndef CUDAVEC_H
#define CUDAVEC_H

#include "cudavec/array.h"
#include "cudavec/compile.h"
#include "cudavec/convolve.h"
#include "cudavec/create.h"
#include "cudavec/dlpack.h"
#include "cudavec/elementwise.h"
#include "cudavec/fft.h"
#include "cudavec/files.h"
#include "cudavec/gradient.h"
#include "cudavec/index.h"
#include "cudavec/kernel.h"
#include "cudavec/layers.h"
#include "cudavec/lifetime.h"
#include "cudavec/linalg.h"
#include "cudavec/optim.h"
#include "cudavec/order.h"
#include "cudavec/pack.h"
#include "cudavec/plugin.h"
#include "cudavec/product.h"
#include "cudavec/python.h"
#include "cudavec/reduce.h"
#include "cudavec/runtime.h"
#include "cudavec/scan.h"
#include "cudavec/shape.h"
#include "cudavec/statistics.h"

#endif
