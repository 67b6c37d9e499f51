/* Chooses among the kernels of kernels/stencil.cu by the shape of the output. */
#include "cuda/cuda.h"

enum { BATCH, Z, Y, X, STENCIL_AXES };

enum {
    CHUNK = 16,
    DIRECT_THREADS = 256,
    ROW_THREADS = 128,
    TILE_COLUMNS = 64,
    TILE_BANDS = 2,
    /* Narrower or lower outputs would leave most of a block idle. */
    LEAST_ROW_WIDTH = 512,
    LEAST_TILE_WIDTH = 16,
    LEAST_TILE_HEIGHT = 8
};

typedef struct stencil_axis {
    int64_t input, mask, output, origin;
} stencil_axis;

typedef struct stencil_arguments {
    const void *input, *mask;
    void *output;
    stencil_axis axes[STENCIL_AXES];
    int32_t wrap;
} stencil_arguments;

static stencil_axis plain_axis(int64_t extent) { return (stencil_axis){extent, 1, extent, 0}; }

static bool axis_is_plain(stencil_axis axis) {
    return axis.mask == 1 && axis.origin == 0 && axis.input == axis.output;
}

/* Merges neighbouring axes that the mask does not move along, and leaves out those that hold
 * nothing. So a batch of short signals fills a tile's rows, and a filter through a volume's planes
 * reads each plane once. */
static stencil_arguments stencil_describe(const stencil *work) {
    stencil_arguments s = {work->input, work->mask, work->output, .wrap = work->wrap};
    int next = X;
    for (int d = 2; d >= -1; d--) {
        stencil_axis axis = d < 0 ? plain_axis(work->batch)
                                  : (stencil_axis){work->input_shape[d], work->mask_shape[d],
                                                   work->output_shape[d], work->origin[d]};
        if (axis_is_plain(axis) && next < X && axis_is_plain(s.axes[next + 1]))
            s.axes[next + 1] = plain_axis(s.axes[next + 1].input * axis.input);
        else if (!axis_is_plain(axis) || axis.input > 1)
            s.axes[next--] = axis;
    }
    while (next >= 0)
        s.axes[next--] = plain_axis(1);
    return s;
}

static int64_t output_planes(const stencil_arguments *s) {
    return s->axes[BATCH].output * s->axes[Z].output;
}

static int64_t mask_setting(stencil_axis axis) { return axis.mask <= CHUNK ? axis.mask : 0; }

static setting value_setting(cv_dtype dtype) {
    return (setting){"VALUE", class_rows[dtype_class(dtype)].name, 0};
}

static setting header_setting(cv_dtype dtype) {
    static const char *const headers[CLASS_COUNT] = {[CLASS_f32] = "\"scalar/f32.h\"",
                                                     [CLASS_f64] = "\"scalar/f64.h\"",
                                                     [CLASS_c64] = "\"scalar/c64.h\"",
                                                     [CLASS_c128] = "\"scalar/c128.h\""};
    return (setting){"VALUE_HEADER", headers[dtype_class(dtype)], 0};
}

/* The sums and a window of inputs have to fit in registers. */
static int64_t run_length(cv_dtype dtype) { return dtype == CV_COMPLEX128 ? 8 : 16; }

static bool launch_tiles(device *gpu, cv_dtype dtype, const stencil_arguments *s) {
    int64_t run = run_length(dtype);
    const setting settings[] = {value_setting(dtype),
                                header_setting(dtype),
                                {"RUN", NULL, run},
                                {"COLUMNS", NULL, TILE_COLUMNS},
                                {"BANDS", NULL, TILE_BANDS},
                                {"LAYERED", NULL, s->axes[Z].mask > 1},
                                {"MASK_ROWS", NULL, mask_setting(s->axes[Y])},
                                {"MASK_COLUMNS", NULL, mask_setting(s->axes[X])}};
    kernel_request kernel = {"stencil.cu", "stencil_tiles", settings, COUNT_OF(settings),
                             .tuning = 3U << (COUNT_OF(settings) - 2)};
    int64_t blocks = output_planes(s) * divide_up(s->axes[Y].output, TILE_BANDS * run) *
                     divide_up(s->axes[X].output, TILE_COLUMNS);
    return cuda_launch(gpu, &kernel, &(launch){blocks, TILE_COLUMNS * TILE_BANDS, 0, s});
}

static bool launch_rows(device *gpu, cv_dtype dtype, const stencil_arguments *s) {
    int64_t run = run_length(dtype) - 1;
    const setting settings[] = {value_setting(dtype),
                                header_setting(dtype),
                                {"RUN", NULL, run},
                                {"THREADS", NULL, ROW_THREADS},
                                {"MASK_COLUMNS", NULL, mask_setting(s->axes[X])}};
    kernel_request kernel = {"stencil.cu", "stencil_rows", settings, COUNT_OF(settings),
                             .tuning = 1U << (COUNT_OF(settings) - 1)};
    int64_t blocks =
        output_planes(s) * s->axes[Y].output * divide_up(s->axes[X].output, ROW_THREADS * run);
    return cuda_launch(gpu, &kernel, &(launch){blocks, ROW_THREADS, 0, s});
}

static bool launch_direct(device *gpu, cv_dtype dtype, const stencil_arguments *s) {
    int64_t outputs = output_planes(s) * s->axes[Y].output * s->axes[X].output;
    /* A few long sums cannot fill the device at a thread each. */
    bool shared = s->axes[Y].mask * s->axes[X].mask >= DIRECT_THREADS &&
                  outputs < gpu->processors * DIRECT_THREADS;
    const setting settings[] = {
        value_setting(dtype), header_setting(dtype), {"TEAM", NULL, shared ? DIRECT_THREADS : 1}};
    kernel_request kernel = {"stencil.cu", "stencil_direct", settings, COUNT_OF(settings), NULL};
    int64_t blocks = shared ? outputs : divide_up(outputs, DIRECT_THREADS);
    return cuda_launch(gpu, &kernel, &(launch){blocks, DIRECT_THREADS, 0, s});
}

bool cuda_stencil(device *gpu, const stencil *work) {
    stencil_arguments s = stencil_describe(work);
    int64_t width = s.axes[X].output, height = s.axes[Y].output;
    if (width >= LEAST_ROW_WIDTH && (s.axes[Y].mask == 1 || height < LEAST_TILE_HEIGHT))
        return launch_rows(gpu, work->dtype, &s);
    if (width >= LEAST_TILE_WIDTH && height >= LEAST_TILE_HEIGHT)
        return launch_tiles(gpu, work->dtype, &s);
    return launch_direct(gpu, work->dtype, &s);
}
