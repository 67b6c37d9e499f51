/* Pictures in host memory, and the two libraries that code them. */
#ifndef IO_IMAGE_IMAGE_H
#define IO_IMAGE_IMAGE_H

#include "io/stream.h"

enum { MOST_PIXELS = 1 << 28, MOST_IMAGE_BYTES = INT32_MAX };

typedef struct image_file {
    const char *path;
    const unsigned char *bytes;
    int64_t size;
    int orientation; /* EXIF's, from 1 to 8, which decoding finds */
} image_file;

bool image_size_check(const image_file *file, int64_t height, int64_t width);
/* A new array on the CPU. */
cv_array *image_new(int64_t height, int64_t width, int channels, cv_dtype dtype);
/* The orientation in EXIF data, which starts at its TIFF header; 1 if it gives none. */
int exif_orientation(const unsigned char *bytes, int64_t size);

/* The picture as the file stores it. */
cv_array *png_decode(image_file *file);
cv_array *jpeg_decode(image_file *file);
/* x is packed, on the CPU, and of a type and with channels that the format has. */
void png_encode(output *out, const cv_array *x);
void jpeg_encode(output *out, const cv_array *x, int quality);

#endif
