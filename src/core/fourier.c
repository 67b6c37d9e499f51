#include "core/fourier.h"

int64_t fourier_fast_length(int64_t least) {
    int64_t best = INT64_MAX;
    for (int64_t fives = 1; fives < min64(best, INT64_MAX / 5); fives *= 5) {
        for (int64_t odd = fives; odd < min64(best, INT64_MAX / 3); odd *= 3) {
            int64_t length = odd;
            while (length < least)
                length *= 2;
            best = min64(best, length);
        }
    }
    return best;
}
