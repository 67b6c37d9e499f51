/* A binary search for each value, by one thread. */
#include "keys.cuh"

struct search_arguments {
    key_rows rows;
    const element *values;
    i64 *positions, origin, queries;
    int right;
};

extern "C" __global__ void __launch_bounds__(THREADS) search(const search_arguments a) {
    const i64 query = (i64)blockIdx.x * THREADS + threadIdx.x;
    if (query >= a.rows.count * a.queries)
        return;
    const element *row = a.rows.data + (a.rows.count > 1 ? query / a.queries * a.rows.length : 0);
    const key_bits wanted = key_of(a.values[query], a.rows);
    i64 low = 0;
    for (i64 left = a.rows.length; left > 0; left /= 2) {
        const i64 step = left - left / 2;
        const key_bits key = key_of(row[low + step - 1], a.rows);
        low += key < wanted || (a.right && key == wanted) ? step : 0;
    }
    a.positions[query] = a.origin + low;
}
