/* What src/device/ sees of the CPU back end. */
#ifndef CPU_BACKEND_H
#define CPU_BACKEND_H

#include "core/backend.h"

extern const backend cpu_backend;

#endif
