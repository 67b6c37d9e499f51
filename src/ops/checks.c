/* Checks of the positions and other values in an argument. They wait for the device, or in a
 * recorded function become part of its work. */
#include "ops/formula.h"

#include <inttypes.h>

#define OUT_OF_RANGE " is out of range for an extent of %" PRId64

bool position_check(int64_t *result, int64_t position, int64_t extent, int32_t origin) {
    *result = position < 0 ? position + extent : position - origin;
    return (*result >= 0 && *result < extent) ||
           fail(CV_INDEX_ERROR, "position %" PRId64 OUT_OF_RANGE, position, extent);
}

static cv_array *positions_from_0(const cv_array *positions, int64_t extent, int32_t origin,
                                  cv_dtype dtype) {
    cv_array *given = array_cast(positions, dtype);
    cv_array *shifted = apply2(OP_sub, given, weak_int(origin));
    if (dtype_kind(positions->dtype) == CV_KIND_UNSIGNED)
        return shifted;
    return apply3(OP_where, apply2(OP_lt, given, weak_int(0)),
                  apply2(OP_add, given, offset_constant(extent, dtype, positions->device)),
                  shifted);
}

/* As unsigned numbers, the negative ones are past the extent too. */
static cv_array *positions_outside(const cv_array *positions, int64_t extent, int32_t origin) {
    cv_array *from_0 = positions_from_0(positions, extent, origin, CV_INT64);
    return apply2(OP_ge, array_cast(from_0, CV_UINT64), weak_int(extent));
}

/* The numbers are the extent, the type, and what the position was XORed with. */
static bool position_report(const check_report *report, int64_t detail) {
    const int64_t extent = report->numbers[0], position = detail ^ report->numbers[2];
    if (report->numbers[1] == CV_UINT64)
        return fail(CV_INDEX_ERROR, "%s %" PRIu64 OUT_OF_RANGE, report->text, (uint64_t)position,
                    extent);
    return fail(CV_INDEX_ERROR, "%s %" PRId64 OUT_OF_RANGE, report->text, position, extent);
}

/* One fold gives both the verdict and a culprit, since the origin itself is in any range. */
static bool positions_defer(const cv_array *positions, const cv_array *outside, check_report report,
                            int32_t origin) {
    report.numbers[2] = origin;
    const cv_array *marks = formula("where(w, bitwise_xor(p, o), 0)", outside,
                                    array_cast(positions, CV_UINT64), weak_int(origin));
    const cv_array *mark = array_reduce(OP_maximum, marks, all_axes(outside->ndim));
    return check_defer(apply2(report.numbers[0] > 0 ? OP_ne : OP_ge, mark, weak_int(0)), mark,
                       report);
}

static bool bounds_lie_within(const cv_array *positions, position_range range) {
    integer_bounds found;
    if (positions->dtype == CV_UINT64 ||
        !(array_bounds_known(&found, positions) || array_bounds_find(&found, positions)))
        return false;
    const bool wraps = range.from_end && (range.origin == 0 || found.greatest < 0);
    return found.least >= (wraps ? -range.extent : range.origin) &&
           found.greatest - range.origin < range.extent;
}

static check_report report_for(const cv_array *positions, position_range range, const char *noun) {
    return (check_report){position_report, .text = noun,
                          .numbers = {range.extent, positions->dtype}};
}

/* Fails for the first position that the mask has, if there is one. */
static bool culprit_seek(const cv_array *positions, const cv_array *outside, position_range range,
                         const char *noun) {
    const check_report report = report_for(positions, range, noun);
    bool any = false;
    scalar first;
    return !call_failed() && array_any(&any, outside) &&
           (!any ||
            (array_item(&first, array_select(array_compact(positions, outside), 0, 0), CV_INT64) &&
             position_report(&report, first.i64)));
}

bool positions_require(const cv_array *positions, const cv_array *outside, position_range range,
                       const char *noun) {
    if (!outside || array_size(outside) == 0)
        return outside != NULL;
    if (recording_now())
        return positions_defer(positions, outside, report_for(positions, range, noun),
                               range.origin);
    return bounds_lie_within(positions, range) || culprit_seek(positions, outside, range, noun);
}

static bool complaint_report(const check_report *report, int64_t detail) {
    (void)detail;
    return fail(CV_INVALID_ARGUMENT, "%s", report->text);
}

bool values_check(const cv_array *faults, const char *complaint) {
    const check_report report = {complaint_report, .text = complaint};
    bool any = false;
    if (faults && recording_now()) {
        const cv_array *found = array_sum(faults, all_axes(faults->ndim), CV_BOOL);
        return check_defer(found, found, report);
    }
    return array_any(&any, faults) && (!any || complaint_report(&report, 0));
}

static bool rank_report(const check_report *report, int64_t rank) {
    const check_report plain = {.text = report->text,
                                .numbers = {report->numbers[0], report->numbers[1]}};
    const uint64_t place = (uint64_t)rank + (uint64_t)report->numbers[2];
    const bool is_signed = dtype_kind((cv_dtype)report->numbers[1]) == CV_KIND_SIGNED;
    return position_report(&plain, (int64_t)(!is_signed  ? place
                                             : place & 1 ? ~(place >> 1)
                                                         : place >> 1));
}

/* Signed positions are ranked 0, -1, 1, -2, 2 and so on, less the origin. Those in range then come
 * first, and the highest rank is both the verdict and a culprit, for few instructions. */
static bool ranks_defer(const cv_array *positions, int64_t extent, int32_t origin) {
    const bool is_signed = dtype_kind(positions->dtype) == CV_KIND_SIGNED;
    const cv_array *ranks = array_cast(positions, CV_UINT64);
    if (is_signed) {
        const cv_array *twice = apply2(OP_add, ranks, ranks);
        ranks = formula("where(lt(p, 0), bitwise_not(t), t)", positions, twice);
    }
    if (origin != 0)
        ranks = apply2(OP_sub, ranks, weak_int(origin));
    const cv_array *highest = array_reduce(OP_maximum, ranks, all_axes(positions->ndim));
    const cv_array *limit = array_constant((scalar){.u64 = (uint64_t)extent << is_signed},
                                           CV_UINT64, positions->device);
    return check_defer(apply2(OP_ge, highest, limit), highest,
                       (check_report){rank_report, .text = "position",
                                      .numbers = {extent, positions->dtype, origin}});
}

cv_array *positions_check(const cv_array *positions, int64_t extent, int32_t origin,
                          cv_dtype dtype) {
    if (!array_integer_only(positions, "positions"))
        return NULL;
    cv_array *from_0 = positions_from_0(positions, extent, origin, dtype);
    const position_range range = {extent, origin, true};
    if (!recording_now())
        return array_size(positions) == 0 || bounds_lie_within(positions, range) ||
                       culprit_seek(positions, positions_outside(positions, extent, origin), range,
                                    "position")
                   ? from_0
                   : NULL;
    if (array_size(positions) > 0 && !ranks_defer(positions, extent, origin))
        return NULL;
    /* It goes on after a failed check, at any place in range. */
    from_0 = array_cast(from_0, dtype == CV_INT32 ? CV_UINT32 : CV_UINT64);
    return array_cast(apply2(OP_minimum, from_0, weak_int(max64(extent - 1, 0))), dtype);
}
