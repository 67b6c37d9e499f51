/* Reductions give the same bits on every run, at every alignment and with any number of threads.
 * `write FILE` records a digest of all results, and `compare FILE` requires the same one. */
#include "support.h"

#include <stdio.h>
#include <string.h>

static uint64_t overall;

static uint64_t digest_of_reductions(const cv_array *x, const int64_t *axes, int64_t count) {
    return digest(NEW(cv_sum, x, axes, count, false, CV_DTYPE_AUTO)) +
           digest(NEW(cv_var, x, axes, count, false, 1)) +
           digest(NEW(cv_norm, x, axes, count, false, 2));
}

static void check_matrix(int64_t rows, int64_t columns, cv_dtype dtype) {
    cv_array *x = evaluated(NEW(cv_randn, DIMS(rows, columns), dtype, HERE));
    cv_array *room = NEW(cv_empty, DIMS(rows * columns + 3), dtype, CV_ROW_MAJOR, HERE);
    for (int64_t axis = -1; axis < 2; axis++) {
        int64_t count = axis < 0 ? CV_ALL_AXES : 1;
        uint64_t first = digest_of_reductions(x, &axis, count);
        for (int64_t offset = 0; offset < 3; offset++) {
            cv_array *moved = NEW(cv_as_strided, room, cv_shape(x), 2, cv_strides(x), offset);
            CHECK_OK(cv_assign(moved, x));
            CHECK_THAT(digest_of_reductions(moved, &axis, count) == first,
                       "%s %d x %d over axis %d differs at offset %d", cv_dtype_name(dtype),
                       (int)rows, (int)columns, (int)axis, (int)offset);
        }
        overall = 31 * overall + first;
    }
    release_kept();
}

static void alignment_changes_no_bits(void) {
    static const int64_t shapes[][2] = {{512, 1024}, {3, 100003}, {40001, 8}, {33, 17}};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        check_matrix(shapes[i][0], shapes[i][1], CV_FLOAT32);
        check_matrix(shapes[i][0], shapes[i][1], CV_FLOAT64);
    }
}

int main(int argc, char **argv) {
    TEST(alignment_changes_no_bits);
    if (argc == 3) {
        bool writing = strcmp(argv[1], "write") == 0;
        FILE *file = fopen(argv[2], writing ? "wb" : "rb");
        if (!file) {
            perror(argv[2]);
            return 1;
        }
        uint64_t recorded = overall;
        CHECK_INT(writing ? fwrite(&recorded, 8, 1, file) : fread(&recorded, 8, 1, file), 1);
        CHECK_THAT(recorded == overall, "the results differ from those of the first run");
        fclose(file);
    }
    return check_summary();
}
