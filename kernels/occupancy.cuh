/* How many blocks a kernel asks to share a multiprocessor. More than fit would only cost registers.
 * The compiler is given the GPU's PROCESSOR_THREADS and PROCESSOR_SHARED_BYTES, except for a pack.
 */
#pragma once

__host__ __device__ constexpr int blocks_that_fit(int wanted, int threads, int shared_bytes) {
#ifdef PROCESSOR_THREADS
    /* The driver takes up to 1 KiB for each block. */
    while (wanted > 1 && (wanted * threads > PROCESSOR_THREADS ||
                          wanted * (shared_bytes + 1024) > PROCESSOR_SHARED_BYTES))
        wanted--;
#endif
    return wanted;
}
