/* A map whose TILED inputs run along the last axis but one. A block reads a tile of each along that
 * axis into shared memory, and works along the last, so that both sides touch whole sectors.
 *
 * Settings: THREADS, and the tile's ROWS and COLUMNS, all powers of two. */
#include "task.cuh"

constexpr int ROW_AXIS = DIMS - 2, COLUMN_AXIS = DIMS - 1;
constexpr int ELEMENTS_EACH = ROWS * COLUMNS / THREADS, LANES_EACH = ELEMENTS_EACH / LANES;
/* How many lanes' loads are in flight. */
constexpr int GROUP = LANES_EACH < 4 ? LANES_EACH : 4;

struct transpose_arguments {
    u32 row_tiles, column_tiles;
};

/* The padding moves each column to other banks. */
template <class Element, int PATTERN> struct tile_of {
    Element at[PATTERN == TILED ? COLUMNS : 1]
              [ROWS + (sizeof(Element) < 4 ? 4 / sizeof(Element) : 1)];
};

/* Past the array's edge, it repeats the last row or column. */
template <class Element, int PATTERN>
__device__ __forceinline__ void tile_fill(tile_of<Element, PATTERN> &tile, const task_operand &o,
                                          const position &corner, int rows, int columns) {
    if constexpr (PATTERN == TILED) {
        const int row = threadIdx.x % ROWS;
        const Element *first = (const Element *)o.data + offset_of<offset_t>(o, corner, STRIDED) +
                               min(row, rows - 1) * (offset_t)o.strides[ROW_AXIS];
        Element held[ELEMENTS_EACH];
#pragma unroll
        for (int n = 0; n < ELEMENTS_EACH; n++) {
            const int column = threadIdx.x / ROWS + n * (THREADS / ROWS);
            held[n] = first[min(column, columns - 1) * (offset_t)o.strides[COLUMN_AXIS]];
        }
#pragma unroll
        for (int n = 0; n < ELEMENTS_EACH; n++)
            tile.at[threadIdx.x / ROWS + n * (THREADS / ROWS)][row] = held[n];
    }
}

template <class Element, int PATTERN>
__device__ __forceinline__ void
tile_read(lane_of<Element> &lane, const tile_of<Element, PATTERN> &tile, int row, int column) {
    if constexpr (PATTERN == TILED) {
#pragma unroll
        for (int k = 0; k < LANES; k++)
            lane.at[k] = tile.at[column + k][row];
    }
}

__device__ __forceinline__ int tile_extent(const task_arguments &t, const position &corner,
                                           int axis, int most) {
    const index_t left = (index_t)t.axes[axis].extent - corner.at[axis];
    return left < (index_t)most ? (int)left : most;
}

extern "C" __global__ void __launch_bounds__(THREADS)
    transpose(const task_arguments t, const transpose_arguments a) {
    await_earlier_work();
    const u32 band = blockIdx.x / a.column_tiles;
    position corner;
    locate<0, ROW_AXIS>(t, corner, band / a.row_tiles);
    corner.at[ROW_AXIS] = (index_t)(band % a.row_tiles) * ROWS;
    corner.at[COLUMN_AXIS] = (index_t)(blockIdx.x % a.column_tiles) * COLUMNS;
    const int rows = tile_extent(t, corner, ROW_AXIS, ROWS);
    const int columns = tile_extent(t, corner, COLUMN_AXIS, COLUMNS);

#define FILL(input, type, pattern, ...)                      \
    __shared__ tile_of<element_##type, pattern> tile##input; \
    tile_fill(tile##input, t.operands[input], corner, rows, columns);
    LOADS(FILL)
    __syncthreads();

    /* A lane outside the array reads the corner's, and computes nothing. */
#pragma unroll 1
    for (int first = threadIdx.x; first < LANES_EACH * THREADS; first += GROUP * THREADS) {
        position p[GROUP];
        int row[GROUP], column[GROUP];
        bool inside[GROUP];
#pragma unroll
        for (int n = 0; n < GROUP; n++) {
            row[n] = (u32)(first + n * THREADS) / (COLUMNS / LANES);
            column[n] = (u32)(first + n * THREADS) % (COLUMNS / LANES) * LANES;
            inside[n] = row[n] < rows && column[n] < columns;
            p[n] = corner;
            p[n].at[ROW_AXIS] += inside[n] ? row[n] : 0;
            p[n].at[COLUMN_AXIS] += inside[n] ? column[n] : 0;
        }
        lane_inputs in[GROUP];
        task_load_all(t, in, p);
#pragma unroll
        for (int n = 0; n < GROUP; n++) {
            if (!inside[n])
                continue;
#define READ(input, type, pattern, ...) tile_read(in[n].in##input, tile##input, row[n], column[n]);
            LOADS(READ)
            lane_results results;
            task_compute(t, in[n], results);
            task_store_lane(t, results, p[n]);
        }
    }
}
