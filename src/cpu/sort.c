/* A stable sort: by insertion for short rows, else a radix pass for each byte of the key. */
#include "cpu/keys.h"

enum { SHORT_ROW = 48, SHORT_ROWS_EACH = 64 };

typedef int64_t digit_counts[DIGIT_VALUES];

typedef struct sort_job {
    const sorting *work;
    key_reader reader;
    sort_pass pass;
    int shift;
    /* While workers share one row: it, and a span and its counts for each of them. */
    int64_t row, span;
    digit_counts *counts;
} sort_job;

static void sort_short_row(const sort_job *job, int64_t row) {
    const sorting *work = job->work;
    const int64_t length = work->rows.length, first = row * length, size = job->reader.size;
    uint64_t keys[SHORT_ROW], elements[SHORT_ROW];
    int order[SHORT_ROW];
    keys_read(keys, &job->reader, work->rows.data, first, length);
    memcpy(elements, (const char *)work->rows.data + first * size, (size_t)(length * size));
    for (int i = 0; i < length; i++) {
        int place = i;
        for (; place > 0 && keys[order[place - 1]] > keys[i]; place--)
            order[place] = order[place - 1];
        order[place] = i;
    }
    for (int i = 0; i < length; i++) {
        if (work->values)
            element_move(work->values, first + i, elements, order[i], size);
        if (work->positions)
            work->positions[first + i] = order[i] + work->origin;
    }
}

static void sort_short_rows(void *context, int64_t item, int worker) {
    (void)worker;
    const sort_job *job = context;
    const int64_t end = min64((item + 1) * SHORT_ROWS_EACH, job->work->rows.count);
    for (int64_t row = item * SHORT_ROWS_EACH; row < end; row++)
        sort_short_row(job, row);
}

/* As the high digits of small integers do. Counted one by one, each would wait for the last. */
static bool share_their_digit(const uint64_t *keys, int64_t count, int shift) {
    uint64_t differences = keys[0] ^ keys[count - 1];
    if (differences >> shift & 255)
        return false;
    for (int64_t i = 0; i < count; i++)
        differences |= keys[i] ^ keys[0];
    return (differences >> shift & 255) == 0;
}

static void count_digits(int64_t *counts, const sort_job *job, int64_t first, int64_t end) {
    uint64_t keys[KEY_BLOCK];
    const int shift = job->shift;
    memset(counts, 0, sizeof(digit_counts));
    for (; first < end; first += KEY_BLOCK) {
        const int64_t count = min64(KEY_BLOCK, end - first);
        keys_read(keys, &job->reader, job->pass.from_values, first, count);
        if (share_their_digit(keys, count, shift))
            counts[keys[0] >> shift & 255] += count;
        else
            for (int64_t i = 0; i < count; i++)
                counts[keys[i] >> shift & 255]++;
    }
}

/* Turns the counts of a row's spans into the places where each digit of each span begins. */
static void counts_to_places(digit_counts *counts, int64_t spans, int64_t place) {
    for (int digit = 0; digit < DIGIT_VALUES; digit++) {
        for (int64_t span = 0; span < spans; span++) {
            const int64_t count = counts[span][digit];
            counts[span][digit] = place;
            place += count;
        }
    }
}

static void move_positions(const sort_job *job, const uint64_t *targets, int64_t first,
                           int64_t count) {
    const sort_pass pass = job->pass;
    const bool narrow = sort_position_size(job->work->rows.length) == 4;
    const int64_t start = first % job->work->rows.length, origin = job->work->origin;
    for (int64_t i = 0; i < count; i++) {
        const int64_t position = !pass.from_positions ? start + i
                                 : narrow ? ((const uint32_t *)pass.from_positions)[first + i]
                                          : ((const int64_t *)pass.from_positions)[first + i];
        const int64_t target = (int64_t)targets[i];
        if (!pass.kept && narrow)
            ((uint32_t *)pass.to_positions)[target] = (uint32_t)position;
        else if (!pass.kept)
            ((int64_t *)pass.to_positions)[target] = position;
        else if (target < pass.kept)
            ((int64_t *)pass.to_positions)[target * pass.stride] = position + origin;
    }
}

static void move_elements(int64_t *places, const sort_job *job, int64_t first, int64_t end) {
    const sort_pass pass = job->pass;
    const int64_t size = job->reader.size;
    const int shift = job->shift;
    cpu_loop *scatter = cpu_moves(size)->scatter;
    uint64_t targets[KEY_BLOCK];
    for (; first < end; first += KEY_BLOCK) {
        const int64_t count = min64(KEY_BLOCK, end - first);
        keys_read(targets, &job->reader, pass.from_values, first, count);
        const char *values = (const char *)pass.from_values + first * size;
        if (share_their_digit(targets, count, shift)) {
            const int64_t place = (places[targets[0] >> shift & 255] += count) - count;
            for (int64_t i = 0; i < count; i++)
                targets[i] = (uint64_t)(place + i);
            if (pass.to_values)
                memmove((char *)pass.to_values + place * size, values, (size_t)(count * size));
        } else {
            for (int64_t i = 0; i < count; i++)
                targets[i] = (uint64_t)places[targets[i] >> shift & 255]++;
            if (pass.to_values)
                scatter(pass.to_values, values, targets, NULL, count);
        }
        if (pass.to_positions)
            move_positions(job, targets, first, count);
    }
}

static void pass_over_row(void *context, int64_t row, int worker) {
    (void)worker;
    const sort_job *job = context;
    const int64_t length = job->work->rows.length, first = row * length;
    digit_counts counts;
    count_digits(counts, job, first, first + length);
    counts_to_places(&counts, 1, first);
    move_elements(counts, job, first, first + length);
}

static int64_t span_start(const sort_job *job, int64_t span) {
    const int64_t length = job->work->rows.length;
    return job->row * length + min64(span * job->span, length);
}

static void count_span(void *context, int64_t span, int worker) {
    (void)worker;
    const sort_job *job = context;
    count_digits(job->counts[span], job, span_start(job, span), span_start(job, span + 1));
}

static void move_span(void *context, int64_t span, int worker) {
    (void)worker;
    const sort_job *job = context;
    move_elements(job->counts[span], job, span_start(job, span), span_start(job, span + 1));
}

static void pass_over_spans(sort_job *job, int workers) {
    for (job->row = 0; job->row < job->work->rows.count; job->row++) {
        cpu_parallel(count_span, job, workers, workers);
        counts_to_places(job->counts, workers, span_start(job, 0));
        cpu_parallel(move_span, job, workers, workers);
    }
}

bool cpu_sort(device *self, const sorting *work) {
    const key_rows *rows = &work->rows;
    const int workers = cpu_workers(8 * rows->count * rows->length);
    sort_job job = {
        .work = work, .reader = key_reader_of(rows), .span = divide_up(rows->length, workers)};
    if (rows->length <= SHORT_ROW) {
        cpu_parallel(sort_short_rows, &job, divide_up(rows->count, SHORT_ROWS_EACH), workers);
        return true;
    }
    sort_pass passes[8];
    job.counts = call_scratch(workers, sizeof *job.counts);
    if (!job.counts || !sort_plan(passes, work, self))
        return false;
    for (int pass = 0; pass < job.reader.size; pass++) {
        job.pass = passes[pass];
        job.shift = 8 * pass;
        if (rows->count >= workers)
            cpu_parallel(pass_over_row, &job, rows->count, workers);
        else
            pass_over_spans(&job, workers);
    }
    return true;
}
