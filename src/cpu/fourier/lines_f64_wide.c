/* Lines of float64, side by side in vectors of 16 bytes where the compiler has them. */
typedef double real;
#ifdef __GNUC__
#define LANES 2
#else
#define LANES 1
#endif
#define ENGINE lines_f64_wide
#include "cpu/fourier/lines_template.h"
