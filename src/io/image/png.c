/* PNG, through libpng 1.6. Its structs are opaque, so the build needs none of its headers. It
 * reports an error by a callback that must not return: each guarded() step is one long jump deep.
 */
#include "core/dependency.h"
#include "io/image/image.h"

#include <setjmp.h>
#include <string.h>

typedef void (*png_message)(void *png, const char *message);
typedef void (*png_transfer)(void *png, unsigned char *bytes, size_t count);

#define PNG_FUNCTIONS(X)                                                             \
    X(void *, create_read_struct, (const char *, void *, png_message, png_message))  \
    X(void *, create_write_struct, (const char *, void *, png_message, png_message)) \
    X(void *, create_info_struct, (void *))                                          \
    X(void, destroy_read_struct, (void **, void **, void **))                        \
    X(void, destroy_write_struct, (void **, void **))                                \
    X(void *, get_error_ptr, (void *))                                               \
    X(void, set_read_fn, (void *, void *, png_transfer))                             \
    X(void, set_write_fn, (void *, void *, png_transfer, void (*)(void *)))          \
    X(void, set_user_limits, (void *, uint32_t, uint32_t))                           \
    X(void, read_info, (void *, void *))                                             \
    X(void, set_expand, (void *))                                                    \
    X(void, set_swap, (void *))                                                      \
    X(int, set_interlace_handling, (void *))                                         \
    X(void, read_update_info, (void *, void *))                                      \
    X(uint32_t, get_image_width, (void *, void *))                                   \
    X(uint32_t, get_image_height, (void *, void *))                                  \
    X(uint8_t, get_bit_depth, (void *, void *))                                      \
    X(uint8_t, get_channels, (void *, void *))                                       \
    X(uint32_t, get_eXIf_1, (void *, void *, uint32_t *, unsigned char **))          \
    X(void, read_row, (void *, char *, char *))                                      \
    X(void, read_end, (void *, void *))                                              \
    X(void, set_IHDR, (void *, void *, uint32_t, uint32_t, int, int, int, int, int)) \
    X(void, write_info, (void *, void *))                                            \
    X(void, write_row, (void *, const char *))                                       \
    X(void, write_end, (void *, void *))

/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define PNG_POINTER(result, name, parameters) result(*name) parameters;
#define PNG_SYMBOL(result, name, parameters) "png_" #name,
static struct { PNG_FUNCTIONS(PNG_POINTER) } libpng;
static const char *const names[] = {PNG_FUNCTIONS(PNG_SYMBOL)};

/* libpng compares only the first two numbers. */
static const char version[] = "1.6.0";

typedef struct coder {
    void *png, *info;
    jmp_buf escape;
    const char *path;
    const cv_array *x;
    image_file *in;
    int64_t consumed;
    int passes;
    FILE *out;
} coder;

static void on_error(void *png, const char *message) {
    coder *self = libpng.get_error_ptr(png);
    file_fail(self->path, "%s: %.200s", self->in ? "the PNG is damaged" : "libpng failed", message);
    longjmp(self->escape, 1);
}

static void on_warning(void *png, const char *message) { (void)png, (void)message; }

static bool guarded(coder *self, void (*step)(coder *)) {
    lock_pause();
    if (!setjmp(self->escape))
        step(self);
    lock_resume();
    return !call_failed();
}

static char *row_of(const cv_array *x, int64_t row) {
    return array_data(x) + row * x->shape[1] * x->shape[2] * dtype_size(x->dtype);
}

static void structs_make(coder *self) {
    self->png = (self->in ? libpng.create_read_struct
                          : libpng.create_write_struct)(version, self, on_error, on_warning);
    if (!self->png || !(self->info = libpng.create_info_struct(self->png)))
        fail(CV_OUT_OF_MEMORY, "out of host memory in libpng");
    else
        libpng.set_user_limits(self->png, INT32_MAX, INT32_MAX);
}

static bool coder_open(coder *self) {
    return dependency_bind(DEPENDENCY_PNG, &libpng, names, COUNT_OF(names)) &&
           guarded(self, structs_make);
}

/* ---- Reading ---- */

static void on_read(void *png, unsigned char *bytes, size_t count) {
    coder *self = libpng.get_error_ptr(png);
    if ((int64_t)count > self->in->size - self->consumed)
        on_error(png, "the file is cut short");
    memcpy(bytes, self->in->bytes + self->consumed, count);
    self->consumed += (int64_t)count;
}

static void header_read(coder *self) {
    libpng.set_read_fn(self->png, self, on_read);
    libpng.read_info(self->png, self->info);
}

static void format_choose(coder *self) {
    libpng.set_expand(self->png);
    libpng.set_swap(self->png);
    self->passes = libpng.set_interlace_handling(self->png);
    libpng.read_update_info(self->png, self->info);
}

static void rows_read(coder *self) {
    for (int pass = 0; pass < self->passes; pass++)
        for (int64_t row = 0; row < self->x->shape[0]; row++)
            libpng.read_row(self->png, row_of(self->x, row), NULL);
    libpng.read_end(self->png, self->info);
    uint32_t size = 0;
    unsigned char *exif = NULL;
    if (libpng.get_eXIf_1(self->png, self->info, &size, &exif))
        self->in->orientation = exif_orientation(exif, size);
}

cv_array *png_decode(image_file *file) {
    coder self = {.path = file->path, .in = file};
    if (coder_open(&self) && guarded(&self, header_read)) {
        const int64_t height = libpng.get_image_height(self.png, self.info);
        const int64_t width = libpng.get_image_width(self.png, self.info);
        if (image_size_check(file, height, width) && guarded(&self, format_choose))
            self.x =
                image_new(height, width, libpng.get_channels(self.png, self.info),
                          libpng.get_bit_depth(self.png, self.info) > 8 ? CV_UINT16 : CV_UINT8);
    }
    if (self.x)
        guarded(&self, rows_read);
    if (self.png)
        libpng.destroy_read_struct(&self.png, &self.info, NULL);
    return call_failed() ? NULL : (cv_array *)self.x;
}

/* ---- Writing. The stream keeps its error, for output_close(). ---- */

static void on_write(void *png, unsigned char *bytes, size_t count) {
    fwrite(bytes, 1, count, ((coder *)libpng.get_error_ptr(png))->out);
}

static void on_flush(void *png) { (void)png; }

static void rows_write(coder *self) {
    static const int colour_types[] = {[1] = 0, [2] = 4, [3] = 2, [4] = 6};
    const cv_array *x = self->x;
    libpng.set_write_fn(self->png, self, on_write, on_flush);
    libpng.set_IHDR(self->png, self->info, (uint32_t)x->shape[1], (uint32_t)x->shape[0],
                    8 * (int)dtype_size(x->dtype), colour_types[x->shape[2]], 0, 0, 0);
    libpng.write_info(self->png, self->info);
    libpng.set_swap(self->png);
    for (int64_t row = 0; row < x->shape[0]; row++)
        libpng.write_row(self->png, row_of(x, row));
    libpng.write_end(self->png, NULL);
}

void png_encode(output *out, const cv_array *x) {
    coder self = {.path = out->path, .x = x, .out = out->draft.file};
    if (coder_open(&self))
        guarded(&self, rows_write);
    if (self.png)
        libpng.destroy_write_struct(&self.png, &self.info);
}
