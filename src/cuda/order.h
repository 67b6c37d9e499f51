/* The CUDA back end's scans, sorting, selection and counting, and what they share. */
#ifndef CUDA_ORDER_H
#define CUDA_ORDER_H

#include "cuda/cuda.h"

bool cuda_scan(device *gpu, task *work, const reducer *how);
bool cuda_tally(device *gpu, task *work, void *totals, int64_t bins);
bool cuda_sort(device *gpu, const sorting *work);
bool cuda_selects(const selection *work);
bool cuda_select(device *gpu, const selection *work);
bool cuda_search(device *gpu, const searching *work);

/* Scans packed rows of a type that fills its class. `positions` may be NULL. */
bool cuda_scan_in_place(device *gpu, void *values, int64_t *positions, cv_dtype dtype, int64_t rows,
                        int64_t length, const reducer *how);

#endif
