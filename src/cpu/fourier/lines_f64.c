/* Lines of float64, one at a time. */
typedef double real;
#define LANES 1
#define ENGINE lines_f64
#include "cpu/fourier/lines_template.h"
