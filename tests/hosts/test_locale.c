/* A host whose locale writes 2,5 for 2.5, and paths with spaces and letters beyond ASCII. */
#include "support.h"

#include <locale.h>
#include <stdio.h>

static void check_decimal_comma(void) {
    char text[8];
    snprintf(text, sizeof text, "%.1f", 2.5);
    CHECK_CONTAINS(text, "2,5");
}

static void kernels_compute_the_same(void) {
    cv_array *x = VECTOR(CV_FLOAT32, 1, 4);
    CHECK_VALUES(NEW(cv_fma, NEW(cv_pow, x, number(0.5)), number(2.5), number(0.25)), 2.75, 5.25);
    CHECK_VALUES(NEW(cv_linspace, number(0.5), number(1), 3, true, CV_FLOAT64, HERE), 0.5, 0.75, 1);
}

static void text_keeps_its_decimal_point(void) {
    char *text = NULL;
    CHECK_OK(cv_to_text(&text, VECTOR(CV_FLOAT64, 2.5, 1234.25)));
    CHECK_CONTAINS(text, "2.5");
    CHECK_CONTAINS(text, "1234.25");
    cv_free_text(text);
}

static void files_are_read_back(void) {
    const char *path = "gr\xc3\xbcn und \xe6\x95\xb0.npy";
    CHECK_OK(cv_save(path, counting(DIMS(1234, 1), CV_FLOAT32)));
    CHECK_VALUES(sum_of(NEW(cv_load, path, HERE)), 617 * 1233);
}

static void tables_are_read_back(void) {
    const char *path = "gr\xc3\xbcn.csv", *name = "a;\"b\"";
    cv_array *x = VECTOR(CV_FLOAT64, 0.1, -1234.25, 1 / 3.0, 5e-324), *read = NULL, *names = NULL;
    CHECK_OK(cv_save_csv(path, x, &name, 1, NULL, NULL));
    CHECK_OK(cv_load_csv(&read, &names, path, CV_DTYPE_AUTO, HERE, NULL, ".", CV_HEADER_AUTO, 0));
    bool same = false;
    CHECK_OK(cv_equal(&same, NEW(cv_select, read, 1, 0, 0), x));
    CHECK(same);
    CHECK_VALUES(names, 'a', ';', '"', 'b', '"', 0);
    cv_release(read);
    cv_release(names);
}

int main(void) {
    CHECK(setlocale(LC_NUMERIC, "comma") != NULL);
    RUN(check_decimal_comma);
    TEST(kernels_compute_the_same);
    TEST(text_keeps_its_decimal_point);
    TEST(files_are_read_back);
    TEST(tables_are_read_back);
    RUN(check_decimal_comma);
    return check_summary();
}
