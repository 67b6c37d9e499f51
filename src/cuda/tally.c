/* Counting into bins. */
#include "cuda/order.h"

enum { THREADS = 256, SLOTS = 4096, LANES_EACH = 16 };

typedef struct tally_arguments {
    void *totals;
    int64_t bins, lanes;
    int copy_bits;
} tally_arguments;

bool cuda_tally(device *gpu, task *work, void *totals, int64_t bins) {
    fused plan;
    fused_plan(&plan, work, (int)min64(fused_natural_lanes(work), 4));
    const bool cached = bins > SLOTS;
    const int spare_bits = bits_to_count(SLOTS) - bits_to_count(bins);
    const tally_arguments a = {totals, bins, fused_count(&plan, 0, work->ndim),
                               cached ? 0 : (int)min64(spare_bits, 5)};
    const setting settings[] = {{"THREADS", NULL, THREADS},
                                {"SLOTS", NULL, cached ? SLOTS / 2 : SLOTS},
                                {"WEIGHTED", NULL, work->output_count > 1},
                                {"CACHED", NULL, cached}};
    const int64_t amount_bytes = work->output_count > 1 ? 8 : 4;
    const int64_t shared_bytes = cached ? SLOTS / 2 * (amount_bytes + 4) : SLOTS * amount_bytes;
    const int64_t resident = min64(cuda_resident_blocks(gpu, THREADS, shared_bytes), 4);
    /* Few blocks, since each ends with an atomic for each slot, but none that counts to 2^32. */
    const int64_t most = max64(resident * gpu->processors, divide_up(a.lanes, 1 << 28));
    const int64_t blocks = min64(divide_up(a.lanes, THREADS * LANES_EACH), most);
    const kernel_request kernel = {"tally.cu", "tally", settings, COUNT_OF(settings), &plan};
    return cuda_launch(gpu, &kernel, &(launch){blocks, THREADS, 0, &a});
}
