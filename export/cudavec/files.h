/* Files of other programs' formats. Paths are UTF-8, and a save replaces a file as cv_save() does.
 * A list of texts comes as a uint8 vector on the CPU, with each in UTF-8 and then a zero byte.
 * @waits */
#ifndef CUDAVEC_FILES_H
#define CUDAVEC_FILES_H

#include "array.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Safetensors ---- */

/* Reads the header alone, for two lists of texts: the tensors' names, sorted, and each key of the
 * metadata followed by its value. */
cv_status cv_list_safetensors(cv_array **names, cv_array **metadata, const char *path);
/* The tensors of those names. */
cv_status cv_load_safetensors(cv_array **results, const char *path, const char *const *names,
                              int64_t count, cv_device device);
/* Each array has a name. `metadata` has each key followed by its value. complex128, which the
 * format lacks, is refused. */
cv_status cv_save_safetensors(const char *path, const cv_array *const *arrays, int64_t count,
                              const char *const *names, const char *const *metadata /* = {} */,
                              int64_t metadata_count);

/* ---- CSV ---- */

typedef enum cv_header {
    CV_HEADER_AUTO = 0,
    CV_HEADER_PRESENT = 1,
    CV_HEADER_ABSENT = 2
} cv_header;

/* The matrix in a CSV file, by default as float64, and the list of its columns' names. A NULL or
 * empty mark is found from the file. */
cv_status cv_load_csv(cv_array **result, cv_array **names, const char *path, cv_dtype dtype,
                      cv_device device, const char *separator /* = NULL */,
                      const char *decimal /* = NULL */, cv_header header, int64_t skip /* = 0 */);
/* Writes a matrix or a column, with a name for each column or none. */
cv_status cv_save_csv(const char *path, const cv_array *x, const char *const *names /* = {} */,
                      int64_t count, const char *separator /* = NULL */,
                      const char *decimal /* = NULL */);

/* ---- Pictures ---- */

typedef enum cv_colormap {
    CV_COLORMAP_NONE = 0,
    CV_COLORMAP_GRAY = 1,
    CV_COLORMAP_HEAT = 2,     /* black, red, yellow, white */
    CV_COLORMAP_DIVERGING = 3 /* blue, white, red */
} cv_colormap;

/* A PNG or JPEG file as (height, width, channels) of uint8, or of uint16 for 16 bits, upright by
 * its EXIF orientation. `channels` is 1 for grey, 2 for grey and alpha, 3 for RGB, 4 for RGBA, or 0
 * for what the file has. */
cv_status cv_load_image(cv_array **result, const char *path, int64_t channels /* = 0 */,
                        cv_device device);
/* Writes (height, width) or (height, width, channels) as PNG or JPEG, by the path's ending. uint8
 * and uint16 are written as they are, unless there is a colour map, `low` or `high`. Other values
 * become 8 bits, with `low` as black and `high` as white: by default 0 and 1, or under a colour map
 * the least and the greatest finite value. `quality` is a JPEG's, from 1 to 100. */
cv_status cv_save_image(const char *path, const cv_array *x, cv_colormap colormap,
                        const cv_array *low /* = NULL */, const cv_array *high /* = NULL */,
                        int64_t quality /* = 90 */);

#ifdef __cplusplus
}
#endif

#endif
