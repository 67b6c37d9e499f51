/* The C functions that make a pack. The library lies in the build, where there is none. */
#include "stand_in.h"
#include "support.h"

#include <stdio.h>

static const char *const file = "collection.pack";

static void work_on(cv_device device) {
    evaluated(NEW(cv_neg, NEW(cv_empty, DIMS(100), CV_FLOAT32, CV_ROW_MAJOR, device)));
}

static int64_t kernels_written(void) {
    int64_t kernels = -1;
    CHECK_OK(cv_pack_write(&kernels, file, "sm_90,sm_90"));
    return kernels;
}

static void bad_arguments_are_named(void) {
    int64_t kernels = -1;
    const char *path = NULL;
    CHECK_INT(cv_pack_path(NULL), CV_INVALID_ARGUMENT);
    CHECK_ERROR("cv_pack_path: path is NULL");
    CHECK_INT(cv_pack_path(&path), CV_FILE_ERROR);
    CHECK_ERROR("cudavec.pack: No such file");
    CHECK_INT(cv_pack_collect((cv_collection)3), CV_INVALID_ARGUMENT);
    CHECK_ERROR("kernels is 3");
    CHECK_INT(cv_pack_add(NULL), CV_INVALID_ARGUMENT);
    CHECK_ERROR("path is NULL");
    CHECK_INT(cv_pack_add("."), CV_FILE_ERROR);
    CHECK_ERROR("is not a file");
    CHECK_INT(cv_pack_write(NULL, file, "sm_90"), CV_INVALID_ARGUMENT);
    CHECK_ERROR("kernels is NULL");
    CHECK_INT(cv_pack_write(&kernels, NULL, "sm_90"), CV_INVALID_ARGUMENT);
    CHECK_ERROR("path is NULL");
    CHECK_INT(cv_pack_write(&kernels, file, NULL), CV_INVALID_ARGUMENT);
    CHECK_ERROR("architectures is NULL");
    CHECK_INT(cv_pack_write(&kernels, file, "sm_90"), CV_INVALID_ARGUMENT);
    CHECK_ERROR("no kernel has been collected");
    CHECK(kernels == -1 && !path);
}

static void a_kernel_that_is_loaded_already_is_collected(void) {
    work_on(HERE);
    const int64_t launches = stand_in()->launches;
    CHECK_OK(cv_pack_collect(CV_COLLECT_GENERAL));
    work_on(CV_DEVICE_CPU);
    CHECK_INT(stand_in()->launches, launches);
    CHECK_INT(kernels_written(), 1);
    CHECK_OK(cv_pack_collect(CV_COLLECT_ALL));
    work_on(HERE);
    CHECK_INT(stand_in()->launches, launches + 1);
    CHECK_INT(kernels_written(), 2);
}

static void collecting_stops(void) {
    CHECK_OK(cv_pack_collect(CV_COLLECT_NOTHING));
    evaluated(NEW(cv_abs, NEW(cv_empty, DIMS(100), CV_FLOAT32, CV_ROW_MAJOR, HERE)));
    CHECK_OK(cv_pack_add(file));
    CHECK_INT(kernels_written(), 2);
    CHECK_OK(cv_shutdown());
    CHECK_INT(stand_in()->libraries, 0);
}

int main(void) {
    TEST(bad_arguments_are_named);
    TEST(a_kernel_that_is_loaded_already_is_collected);
    TEST(collecting_stops);
    CHECK_INT(stand_in()->misuses, 0);
    CHECK_INT(remove(file), 0);
    return check_summary();
}
