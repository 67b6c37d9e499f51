/* EXIF is a TIFF file: a byte order, 42, the offset of a directory, and there a count and entries
 * of 12 bytes. Damage in it costs only the orientation, as it does in viewers. */
#include "io/image/image.h"

enum { ORIENTATION_TAG = 0x112, ENTRY_BYTES = 12 };

/* 0 past the end. */
static int64_t number_at(const unsigned char *bytes, int64_t size, int64_t at, int width) {
    int64_t number = 0;
    for (int i = 0; at + width <= size && i < width; i++)
        number = number << 8 | bytes[at + (bytes[0] == 'M' ? i : width - 1 - i)];
    return number;
}

int exif_orientation(const unsigned char *bytes, int64_t size) {
    if (number_at(bytes, size, 2, 2) != 42)
        return 1;
    const int64_t directory = number_at(bytes, size, 4, 4);
    for (int64_t i = 0; i < number_at(bytes, size, directory, 2); i++) {
        const int64_t entry = directory + 2 + i * ENTRY_BYTES;
        const int64_t value = number_at(bytes, size, entry + 8, 2);
        if (number_at(bytes, size, entry, 2) == ORIENTATION_TAG && value >= 1 && value <= 8)
            return (int)value;
    }
    return 1;
}
