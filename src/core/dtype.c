#include "core/dtype.h"

cv_dtype default_dtype = CV_FLOAT64;
bool tf32_enabled;

const dtype_row dtype_rows[DTYPE_COUNT] = {
    [CV_BOOL] = {"bool", 1, CV_KIND_BOOL, CLASS_i32},
    [CV_INT8] = {"int8", 1, CV_KIND_SIGNED, CLASS_i32},
    [CV_INT16] = {"int16", 2, CV_KIND_SIGNED, CLASS_i32},
    [CV_INT32] = {"int32", 4, CV_KIND_SIGNED, CLASS_i32},
    [CV_INT64] = {"int64", 8, CV_KIND_SIGNED, CLASS_i64},
    [CV_UINT8] = {"uint8", 1, CV_KIND_UNSIGNED, CLASS_i32},
    [CV_UINT16] = {"uint16", 2, CV_KIND_UNSIGNED, CLASS_i32},
    [CV_UINT32] = {"uint32", 4, CV_KIND_UNSIGNED, CLASS_u32},
    [CV_UINT64] = {"uint64", 8, CV_KIND_UNSIGNED, CLASS_u64},
    [CV_FLOAT16] = {"float16", 2, CV_KIND_FLOAT, CLASS_f32},
    [CV_BFLOAT16] = {"bfloat16", 2, CV_KIND_FLOAT, CLASS_f32},
    [CV_FLOAT32] = {"float32", 4, CV_KIND_FLOAT, CLASS_f32},
    [CV_FLOAT64] = {"float64", 8, CV_KIND_FLOAT, CLASS_f64},
    [CV_COMPLEX64] = {"complex64", 8, CV_KIND_COMPLEX, CLASS_c64},
    [CV_COMPLEX128] = {"complex128", 16, CV_KIND_COMPLEX, CLASS_c128},
};

const class_row class_rows[CLASS_COUNT] = {
    [CLASS_i32] = {"i32", CV_INT32},     [CLASS_u32] = {"u32", CV_UINT32},
    [CLASS_i64] = {"i64", CV_INT64},     [CLASS_u64] = {"u64", CV_UINT64},
    [CLASS_f32] = {"f32", CV_FLOAT32},   [CLASS_f64] = {"f64", CV_FLOAT64},
    [CLASS_c64] = {"c64", CV_COMPLEX64}, [CLASS_c128] = {"c128", CV_COMPLEX128},
};

bool dtype_check(cv_dtype dtype) {
    return (unsigned)dtype < DTYPE_COUNT || fail(CV_TYPE_ERROR, "%d is not a type", (int)dtype);
}

cv_dtype dtype_real(cv_dtype dtype) {
    return dtype == CV_COMPLEX64 ? CV_FLOAT32 : dtype == CV_COMPLEX128 ? CV_FLOAT64 : dtype;
}

cv_dtype dtype_complex(cv_dtype dtype) {
    return dtype_real(dtype_inexact(dtype)) == CV_FLOAT64 ? CV_COMPLEX128 : CV_COMPLEX64;
}

cv_dtype dtype_inexact(cv_dtype dtype) { return dtype_is_inexact(dtype) ? dtype : CV_FLOAT64; }

int dtype_rank(cv_dtype dtype) {
    const int kind = dtype_kind(dtype);
    return kind >= CV_KIND_SIGNED ? kind - 1 : kind;
}

/* The signed type that holds both, or CV_DTYPE_AUTO. */
static cv_dtype promote_mixed_signs(cv_dtype is_signed, cv_dtype is_unsigned) {
    if (dtype_size(is_signed) > dtype_size(is_unsigned))
        return is_signed;
    return is_unsigned == CV_UINT64 ? CV_DTYPE_AUTO : (cv_dtype)(is_unsigned - CV_UINT8 + CV_INT16);
}

bool dtype_promote(cv_dtype *result, cv_dtype a, cv_dtype b) {
    /* The enumeration runs bool, signed, unsigned, float, complex, each from narrow to wide. */
    const cv_dtype low = a < b ? a : b, high = a < b ? b : a;
    cv_dtype promoted = high;
    if (dtype_kind(low) == CV_KIND_SIGNED && dtype_kind(high) == CV_KIND_UNSIGNED)
        promoted = promote_mixed_signs(low, high);
    else if (low == CV_FLOAT16 && high == CV_BFLOAT16)
        promoted = CV_FLOAT32;
    else if (low == CV_FLOAT64 && high == CV_COMPLEX64)
        promoted = CV_COMPLEX128;
    if (promoted == CV_DTYPE_AUTO)
        return fail(CV_TYPE_ERROR, "no type holds both %s and %s; cast one of them", dtype_name(a),
                    dtype_name(b));
    *result = promoted;
    return true;
}

cv_dtype dtype_promote_weak(cv_dtype array, cv_dtype weak) {
    if (dtype_rank(weak) <= dtype_rank(array))
        return array;
    return dtype_is_complex(weak) ? dtype_complex(array) : weak;
}
