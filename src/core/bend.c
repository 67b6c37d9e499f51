#include "core/bend.h"

static int64_t modulo(int64_t value, int64_t period) {
    return value % period + (value % period < 0 ? period : 0);
}

bend_stretch bend_follow(bend_kind kind, int64_t position, int64_t extent) {
    const int64_t last = extent - 1;
    if (last == 0)
        return (bend_stretch){0, 0, INT64_MAX, INT64_MAX};
    if (position < 0 || position > last) {
        if (kind == BEND_CLAMP)
            return position < 0 ? (bend_stretch){0, 0, INT64_MAX, -position}
                                : (bend_stretch){last, 0, position - last, INT64_MAX};
        position = modulo(position, kind == BEND_WRAP ? extent : 2 * last);
    }
    if (position <= last)
        return (bend_stretch){position, 1, position, last - position};
    return (bend_stretch){2 * last - position, -1, position - last, 2 * last - position};
}
