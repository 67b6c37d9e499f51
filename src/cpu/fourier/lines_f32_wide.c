/* Lines of float32, side by side in vectors of 16 bytes where the compiler has them. */
typedef float real;
#ifdef __GNUC__
#define LANES 4
#else
#define LANES 1
#endif
#define ENGINE lines_f32_wide
#include "cpu/fourier/lines_template.h"
