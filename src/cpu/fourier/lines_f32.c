/* Lines of float32, one at a time. */
typedef float real;
#define LANES 1
#define ENGINE lines_f32
#include "cpu/fourier/lines_template.h"
