#include "fuzz_npy.h"

#include "cudavec.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PATH "fuzz_input.npy"
#define REQUIRE(condition) ((condition) ? (void)0 : give_up(#condition))

int fuzz_npy_accepted;

static void give_up(const char *condition) {
    fprintf(stderr, PATH " breaks %s; the last error is \"%s\"\n", condition, cv_last_error());
    abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    /* Some file systems flush to disk when a file is written over. */
    remove(PATH);
    FILE *file = fopen(PATH, "wb");
    REQUIRE(file && fwrite(data, 1, size, file) == size && fclose(file) == 0);

    cv_array *x = NULL;
    int64_t bytes = 0;
    cv_clear_error();
    cv_reset_memory_peak(CV_DEVICE_CPU);
    cv_status status = cv_load(&x, PATH, CV_DEVICE_CPU);
    REQUIRE(cv_memory_peak(&bytes, CV_DEVICE_CPU) == CV_OK && bytes <= 2 * (int64_t)size + 1024);
    if (status == CV_OK) {
        char *text = NULL;
        REQUIRE(cv_numel(x) * cv_dtype_size(cv_dtype_of(x)) < (int64_t)size);
        REQUIRE(cv_to_text(&text, x) == CV_OK);
        cv_free_text(text);
        cv_release(x);
        fuzz_npy_accepted++;
    } else {
        REQUIRE(!x && status != CV_OUT_OF_MEMORY && strstr(cv_last_error(), "cv_load"));
    }
    REQUIRE(cv_memory_in_use(&bytes, CV_DEVICE_CPU) == CV_OK && bytes == 0);
    return 0;
}
