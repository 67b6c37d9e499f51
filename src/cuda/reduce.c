/* Sharing out a task that folds; kernels/reduce.cu has the terms used here. Nothing that is chosen
 * changes the bits. */
#include "cuda/reduce.h"

#include "cuda/pack.h"

enum {
    THREADS = 256,
    MOST_THREADS = 1024,
    WARP = 32,
    SECTOR = 32, /* bytes */
    LARGEST_CLUSTER = 8,
    /* The levels of steps_join() in registers and in local memory. */
    NEAR = 4,
    FAR = 20,
    ENOUGH_BLOCKS_EACH = 64, /* multiprocessor */
    LEAST_STEPS = 4,
    MOST_ROW_ITEMS = 4,
    /* Smaller work is not worth kernels that are tuned to the length of its rows. */
    LARGE_WORK = 1 << 16,
    SHORT_PROGRAM = 24,
    /* A thread holds no more lanes than this if its stores are staged. */
    MOST_STAGED_ITEMS = 4,
    /* The registers, in bytes, that a thread may give to a held row, and to its running totals. */
    HELD_BYTES = 128,
    TOTAL_BYTES = 32,
    SHARED_BYTES = 48, /* for each of MOST_THREADS */
    /* A general form has at least this many axes in each group. */
    GENERAL_AXES = 3
};

typedef struct sharing {
    fused plan;
    int passes;
    bool large, ordered;
    int64_t total_bytes; /* of all folds, for one row */
    int64_t guard_bytes; /* of the guarded sums among them */
    bool totals_differ;  /* in size, so that padding may lie between them */
    /* Parts get shorter until there are this many blocks, unless whole rows give an eighth of it.
     */
    int64_t enough_blocks, most_blocks;
    int threads, items, rows;
    bool far, parts, staged;
    bool has_clusters, cluster;
    reduce_arguments a;
} sharing;

static int64_t class_bytes(int value) { return dtype_size(class_rows[value].dtype); }

static void folds_survey(sharing *self, const task *work) {
    task_passes passes;
    task_passes_find(&passes, work);
    self->passes = passes.count;
    int64_t last_bytes = 0;
    for (const term *step = work->terms; step < work->terms + work->term_count; step++) {
        if (!term_folds(step))
            continue;
        self->ordered |= term_is_ordered(step);
        /* A contest's pair is padded to its larger member. */
        const int64_t widest = max64(class_bytes(step->runs_in), class_bytes(step->result));
        const int64_t bytes = step->kind == TERM_CONTEST ? 2 * widest : widest;
        self->totals_differ |= last_bytes > 0 && bytes != last_bytes;
        self->total_bytes += last_bytes = bytes;
        self->guard_bytes += term_is_guarded(step) ? bytes : 0;
    }
}

/* ---- Lanes ---- */

static int64_t widest_element(const task *work, const fused *plan) {
    int64_t widest = 1;
    for (int i = 0; i < work->input_count; i++)
        if (work->inputs[i].data && (plan->across || !plan->inputs[i].per_row))
            widest = max64(widest, dtype_size(work->inputs[i].dtype));
    for (int i = 0; i < work->output_count; i++)
        if (!work->outputs[i].per_row)
            widest = max64(widest, dtype_size(work->outputs[i].dtype));
    return widest;
}

/* The bytes of the inputs that a thread keeps for each of its rows, or else that it has in flight
 * for each element. */
static int64_t input_bytes(const fused *plan, bool per_row) {
    int64_t bytes = 0;
    for (int i = 0; i < plan->work->input_count; i++)
        if (plan->work->inputs[i].data && plan->inputs[i].per_row == per_row)
            bytes += dtype_size(plan->work->inputs[i].dtype);
    return bytes;
}

/* Whether each that is not of a whole row has that pattern, or is aligned. */
static bool stores_are(access_pattern pattern, const task *work, int lanes) {
    for (int i = 0; i < work->output_count; i++) {
        const access_pattern own = fused_pattern(work, &work->outputs[i], lanes);
        if (!work->outputs[i].per_row && own != ACCESS_VECTOR && own != pattern)
            return false;
    }
    return true;
}

/* Whether wide lanes, stored through shared memory, beat narrow ones that are aligned. They do not
 * if those have four elements, or if a few single elements keep one warp busy. */
static bool gains_by_staging(const sharing *self, const task *work) {
    const int64_t extent = work->shape[work->ndim - 1];
    return !self->plan.across && self->large && work->folded == 1 && extent >= 8 &&
           (extent <= 2 * WARP || extent > 8 * WARP) && !stores_are(ACCESS_VECTOR, work, 4);
}

/* One pass along, with many folds, is bound by arithmetic. */
static bool has_many_folds(const sharing *self) {
    return !self->plan.across && self->large && self->passes == 1 &&
           self->total_bytes > TOTAL_BYTES && self->plan.work->term_count > 4 * SHORT_PROGRAM;
}

static int lanes_choose(const sharing *self, const task *work) {
    const fused *plan = &self->plan;
    const int64_t extent = work->shape[work->ndim - 1];
    const int64_t widest = widest_element(work, plan);
    int64_t lanes = 16 / widest;
    if (input_bytes(plan, false) == 0)
        lanes = min64(lanes, 4);
    if (has_many_folds(self))
        lanes = min64(lanes, 2);
    /* Across, each element of a lane has a row's values and totals of its own, in registers. */
    while (plan->across && lanes > 1 &&
           (lanes * self->total_bytes > (self->ordered ? TOTAL_BYTES : 2 * TOTAL_BYTES) ||
            lanes * input_bytes(plan, true) > HELD_BYTES))
        lanes /= 2;
    /* Across, whole lanes keep neighbouring threads on neighbouring elements. One pass over many
     * columns gains more from having 8 bytes in flight. */
    const int64_t unaligned = self->passes == 1 && extent >= THREADS ? 8 / widest : 1;
    while (plan->across && self->large &&
           ((extent % lanes != 0 && lanes > unaligned) || extent * widest <= SECTOR) && lanes > 1)
        lanes /= 2;
    /* Half a warp would idle in the last step of a short row. */
    const int64_t spare = extent / lanes % WARP;
    if (!plan->across && self->large && self->passes > 1 && lanes >= 8 &&
        extent / lanes / WARP == 1 && spare > 0 && spare <= WARP / 2)
        lanes /= 2;
    /* A short lane in the middle of a row would upset the pairs. */
    const bool must_divide = !plan->across && self->ordered && work->folded > 1;
    const access_pattern allowed = gains_by_staging(self, work) ? ACCESS_UNIT : ACCESS_VECTOR;
    while (lanes > 1 &&
           ((self->large && lanes >= 2 * extent) || (must_divide && extent % lanes) ||
            !stores_are(allowed, work, (int)lanes) || lanes * work->term_count > MAX_TERMS))
        lanes /= 2;
    return (int)lanes;
}

/* ---- Items ---- */

/* The most lanes of a row that a thread can hold, by what it has in flight and what it keeps. */
static int64_t most_held(sharing *self) {
    const task *work = self->plan.work;
    placement places;
    self->plan.held = true;
    placement_find(&places, &self->plan);
    self->plan.held = false;
    int64_t most = 4;
    for (int pass = 0; pass + 1 < self->passes; pass++) {
        const uint32_t so_far = (2U << pass) - 1;
        int64_t kept = 0;
        for (int i = 0; i < work->term_count; i++)
            if (places.computed[i] & so_far && places.used[i] & ~so_far)
                kept += class_bytes(work->terms[i].result);
        most = max64(most, kept);
    }
    const int64_t by_code = 2 * MAX_TERMS / (work->term_count * self->plan.lanes);
    return min64(HELD_BYTES / (most * self->plan.lanes), by_code);
}

/* Enough to keep the memory busy, in a loop that stays short. */
static int streamed_items(const sharing *self) {
    const fused *plan = &self->plan;
    const int64_t in_flight = max64(input_bytes(plan, false), 4) * plan->lanes;
    int64_t items = plan->across ? 8 : plan->lanes > 1 ? 4 : self->passes > 1 ? 16 : 8;
    if (plan->across && plan->lanes * plan->work->term_count > SHORT_PROGRAM && plan->lanes > 1 &&
        plan->lanes * input_bytes(plan, false) > 4)
        items = 4;
    while (items > 1 && (items * in_flight > HELD_BYTES ||
                         items * plan->lanes * plan->work->term_count > 32 * SHORT_PROGRAM))
        items /= 2;
    return (int)(plan->lanes > 8 ? min64(items, 2) : items);
}

/* ---- Runs and parts ---- */

static int64_t runners_of(const sharing *self) {
    return self->plan.across ? self->a.team : divide_up(self->a.team, WARP);
}

static int64_t step_length(const sharing *self) {
    return self->items * (self->plan.across ? 1 : min64(self->a.team, WARP));
}

static int64_t blocks_of(const sharing *self) {
    return divide_up(self->a.kept, (int64_t)self->a.teams * self->rows);
}

/* For a row that is not held. */
static void runs_choose(sharing *self) {
    reduce_arguments *a = &self->a;
    const int64_t step = step_length(self), span = runners_of(self) * step;
    const int64_t blocks = blocks_of(self);
    int64_t steps = power_of_two_from(divide_up(a->folded, span));
    self->parts = self->passes == 1 && self->total_bytes > 0;
    if (self->parts && blocks < self->enough_blocks / 8) {
        steps = min64(steps, 1 << NEAR);
        while (steps > (self->large ? LEAST_STEPS : 1) &&
               blocks * divide_up(a->folded, span * steps) <
                   (self->plan.across ? self->enough_blocks / 4 : 4 * self->enough_blocks))
            steps /= 2;
        /* The totals of parts take memory, which all pairs of two long lists could exhaust. */
        while (blocks * divide_up(a->folded, span * steps) > self->most_blocks)
            steps *= 2;
    }
    if (self->parts)
        steps = min64(steps, INT64_C(1) << (NEAR + FAR));
    a->run = steps * step;
    a->parts = (uint32_t)divide_up(a->folded, span * steps);
    self->far = self->ordered && (steps > 1 << NEAR || self->plan.general);
}

/* A team of up to a warp shares its block with others. */
static void team_set(sharing *self, int64_t team) {
    self->a.team = (uint32_t)team;
    self->a.teams = team > WARP ? 1 : THREADS / (uint32_t)team;
    self->a.shift = (uint32_t)bits_to_count(team > WARP ? MOST_THREADS : team);
    self->threads = team > THREADS ? MOST_THREADS : THREADS;
}

static void hold(sharing *self, int64_t items, int64_t rows) {
    self->plan.held = true;
    self->items = (int)items;
    self->rows = (int)rows;
    self->a.run = step_length(self);
}

/* Few registers let a multiprocessor load one row while it works on another. */
static bool hold_in_cluster(sharing *self, int64_t items, int64_t most_items) {
    const int64_t share = power_of_two_from(divide_up(self->a.folded, LARGEST_CLUSTER));
    while (items < most_items &&
           share > (self->plan.lanes == 1 && items < 16 ? THREADS : MOST_THREADS) * items)
        items *= 2;
    const int64_t team = max64(share / items, THREADS);
    if (team > MOST_THREADS)
        return false;
    team_set(self, team);
    hold(self, items, 1);
    self->threads = (int)team;
    self->a.parts = (uint32_t)divide_up(self->a.folded, team * items);
    return self->cluster = true;
}

static bool hold_along(sharing *self) {
    const int64_t lanes = self->a.folded, most = most_held(self);
    if (lanes <= WARP && most >= 2) {
        team_set(self, power_of_two_from(lanes));
        hold(self, 1, min64(power_of_two_from(most + 1) / 2, self->plan.lanes == 1 ? 8 : 4));
        return true;
    }
    if (self->passes == 1 && lanes <= MOST_ROW_ITEMS * WARP && most >= MOST_ROW_ITEMS) {
        team_set(self, WARP);
        hold(self, divide_up(lanes, WARP), 2);
        return true;
    }
    if (self->passes == 1 || most < 2)
        return false;
    /* A thread takes more than it has to only if the block would be too large. */
    const int64_t lane_bytes = self->plan.lanes * widest_element(self->plan.work, &self->plan);
    const int64_t fitting = power_of_two_from(most + 1) / 2;
    const int64_t largest = self->staged ? min64(fitting, MOST_STAGED_ITEMS) : fitting;
    int64_t items = min64(largest, self->plan.lanes > 1 ? 4 : max64(32 / lane_bytes, 4));
    if (self->has_clusters && lanes > 2 * THREADS * largest &&
        hold_in_cluster(self, items, fitting))
        return true;
    /* The last doubling leaves few registers for anything else. */
    const int64_t widest = self->plan.lanes == 1 ? MOST_THREADS : 2 * THREADS;
    while (items < largest && lanes > (2 * items == largest ? widest : THREADS) * items)
        items *= 2;
    /* One warp needs no barrier, and its items need not be a power of two. */
    if (lanes <= WARP * items)
        items = divide_up(lanes, WARP);
    if (lanes > MOST_THREADS * items)
        return false;
    team_set(self, divide_up(lanes, WARP * items) * WARP);
    hold(self, items, 1);
    return true;
}

/* Wide totals get fewer parts, which take no more memory than a single sum's would. Larger blocks,
 * where registers allow, then keep the last wave short. */
static void parts_spare(sharing *self) {
    const int64_t most = self->enough_blocks / (self->guard_bytes ? 8 : 4);
    if (self->a.parts == 1 || blocks_of(self) * self->a.parts <= most ||
        blocks_of(self) >= most / 2 || self->total_bytes < TOTAL_BYTES / 2 ||
        self->total_bytes > TOTAL_BYTES)
        return;
    const bool is_widest = self->guard_bytes && self->plan.work->term_count <= SHORT_PROGRAM;
    if (self->total_bytes == TOTAL_BYTES / 2)
        self->a.team = (uint32_t)(self->threads = is_widest ? MOST_THREADS : 2 * THREADS);
    self->most_blocks = most;
    runs_choose(self);
}

static void share_along(sharing *self) {
    reduce_arguments *a = &self->a;
    const bool tuned = !self->plan.general && (self->large || a->folded > 4 * THREADS);
    if (tuned && hold_along(self))
        return;
    if (tuned && a->folded > WARP)
        self->items =
            (int)min64(streamed_items(self), max64(power_of_two_from(a->folded) / WARP, 1));
    const int64_t wanted = power_of_two_from(divide_up(a->folded, self->items));
    if (tuned && self->passes > 1) {
        /* Few rows at a time, so that the later passes find theirs in the cache. */
        team_set(self, min64(wanted, MOST_THREADS));
    } else {
        const bool warps_suffice = a->kept >= self->enough_blocks && wanted <= WARP << NEAR;
        team_set(self, min64(wanted, warps_suffice ? WARP : THREADS));
    }
    runs_choose(self);
    if (tuned && a->team == THREADS)
        parts_spare(self);
    if (self->passes > 1 && a->team > WARP)
        team_set(self, divide_up(a->folded, a->run) * WARP);
    if (self->passes == 1 && !self->plan.general)
        self->parts = a->parts > 1 || self->items == 1;
    self->parts &= self->total_bytes > 0;
}

static void teams_set(sharing *self, int threads, int64_t team) {
    self->threads = threads;
    self->a.team = (uint32_t)team;
    self->a.teams = (uint32_t)(threads / team);
    self->a.shift = (uint32_t)bits_to_count(self->a.teams);
}

/* Narrow lanes that straddle sectors want a whole warp side by side. Each thread then holds more,
 * which many totals leave no registers for. */
static bool wants_whole_warps(const sharing *self, int64_t most_items) {
    const task *work = self->plan.work;
    const int64_t extent = work->shape[work->ndim - 1], widest = widest_element(work, &self->plan);
    return self->plan.lanes * widest <= 4 && extent >= THREADS && extent * widest % SECTOR != 0 &&
           self->a.folded <= most_items * (self->total_bytes <= 8 ? WARP : 4);
}

/* Neighbouring threads should read at least a sector together. */
static bool hold_across(sharing *self) {
    const int64_t most = power_of_two_from(most_held(self) + 1) / 2;
    const bool whole_warps = wants_whole_warps(self, most);
    int64_t items = min64(most, power_of_two_from(self->a.folded));
    while (items > 4 && self->a.folded <= items * (whole_warps ? 4 : WARP / 2))
        items /= 2;
    /* Guarded sums of one type share the memory through which they are joined again. */
    const int64_t total_bytes = self->plan.lanes * self->total_bytes;
    if (items < 2 || total_bytes > TOTAL_BYTES ||
        total_bytes + 2 * min64(self->guard_bytes, sizeof(float) + sizeof(double)) > SHARED_BYTES)
        return false;
    const int64_t team = power_of_two_from(divide_up(self->a.folded, items));
    const int64_t lane_bytes = self->plan.lanes * widest_element(self->plan.work, &self->plan);
    const int64_t neighbours = min64(SECTOR / lane_bytes, power_of_two_from(self->a.kept));
    if (team * neighbours > MOST_THREADS)
        return false;
    const int64_t teams = whole_warps ? WARP : 2 * neighbours;
    teams_set(self, (int)min64(max64(team * teams, THREADS), MOST_THREADS), team);
    /* Warps that would lie past the end are not launched. */
    const int64_t each_warp = divide_up(WARP, self->a.teams);
    self->a.team = (uint32_t)(divide_up(self->a.folded, items * each_warp) * each_warp);
    hold(self, items, 1);
    return true;
}

/* Teams are as large as leaves each member a few steps, but a warp still reads one run. Where rows
 * are plenty, a thread has its own. */
static void share_across(sharing *self) {
    reduce_arguments *a = &self->a;
    if (self->passes > 1 && self->large && hold_across(self))
        return;
    self->items = streamed_items(self);
    const int64_t by_length = power_of_two_from(a->folded / (4 * self->items) + 1) / 2;
    const int64_t by_rows =
        power_of_two_from(divide_up(THREADS * self->enough_blocks / 2, a->kept));
    const int64_t most = THREADS / min64(power_of_two_from(a->kept), WARP);
    teams_set(self, THREADS, max64(1, min64(min64(by_length, by_rows), most)));
    runs_choose(self);
    self->parts &= a->parts > 1 || !self->large;
}

/* ---- Launching ---- */

/* By a thread at once, in registers that the main loop would rather have. */
static uint32_t parts_gathered(const sharing *self) {
    const int64_t bytes = self->total_bytes * (self->plan.across ? self->plan.lanes : 1);
    return (uint32_t)(bytes <= 8 ? 8 : bytes <= 16 ? 4 : 2);
}

/* All pairs and many folds are bound by arithmetic, which needs warps more than registers. */
static int least_blocks(const sharing *self) {
    const fused *plan = &self->plan;
    const bool is_light =
        plan->lanes * (input_bytes(plan, true) + self->total_bytes) <= 2 * TOTAL_BYTES;
    return !plan->held && (plan->across ? is_light : has_many_folds(self)) ? 3 : 0;
}

/* No lane then needs a test of whether it exists. */
static bool fills_its_step(const sharing *self) {
    return self->plan.held && self->large &&
           self->a.folded == (int64_t)self->items * self->a.team * self->a.parts;
}

static bool parts_prepare(sharing *self, device *gpu) {
    reduce_arguments *a = &self->a;
    if (a->parts == 1 || self->cluster)
        return true;
    for (int64_t parts = a->parts; parts > 1;)
        a->block_tickets += (uint32_t)(parts = divide_up(parts, a->team * parts_gathered(self)));
    const int64_t slot = (1 + self->totals_differ) * (self->total_bytes + self->guard_bytes) *
                         (self->plan.across ? self->plan.lanes : 1);
    a->partials = device_scratch(gpu, slot * a->blocks * a->parts * a->teams);
    return a->partials && (a->tickets = cuda_tickets(
                               gpu, max64((int64_t)a->blocks * a->block_tickets, DRAFT_BLOCKS)));
}

/* A power of two, so that GPUs of a like size take the same kernels. */
static int64_t enough_blocks_for(const device *gpu) {
    return ENOUGH_BLOCKS_EACH * power_of_two_from(divide_up(2 * gpu->processors, 3));
}

static bool reduce_launch(device *gpu, task *work, bool across, bool general) {
    sharing self = {.large = task_size(work) >= LARGE_WORK,
                    .enough_blocks = enough_blocks_for(gpu),
                    .most_blocks = 16 * enough_blocks_for(gpu),
                    .items = 1,
                    .rows = 1,
                    .a.parts = 1,
                    .has_clusters = gpu->has_clusters && gpu->processors >= LARGEST_CLUSTER};
    fused *plan = &self.plan;
    folds_survey(&self, work);
    plan->work = work;
    plan->across = across;
    fused_find_row_inputs(plan);
    fused_plan(plan, work, general ? 1 : lanes_choose(&self, work));
    if (general)
        fused_generalise(plan);
    self.staged = plan->lanes > 1 && !stores_are(ACCESS_VECTOR, work, plan->lanes);
    plan->folds = true;
    plan->across = across;
    plan->whole_lanes =
        self.large && plan->lanes > 1 && work->shape[work->ndim - 1] % plan->lanes == 0;
    fused_find_row_inputs(plan);
    const int border = across ? work->folded : work->ndim - work->folded;
    self.a.kept = across ? fused_count(plan, border, work->ndim) : fused_count(plan, 0, border);
    self.a.folded = across ? fused_count(plan, 0, border) : fused_count(plan, border, work->ndim);
    (across ? share_across : share_along)(&self);
    const int64_t blocks = blocks_of(&self);
    self.a.blocks = (uint32_t)blocks;
    /* A run may start well past the end of its row. */
    plan->wide |= self.a.folded > INT32_MAX / 4;
    const setting settings[] = {
        {"THREADS", NULL, self.threads},
        {"BORDER", NULL, border},
        {"ACROSS", NULL, across},
        {"ITEMS", NULL, self.items},
        {"ROWS", NULL, self.rows},
        {"HELD", NULL, plan->held},
        {"FILLED", NULL, fills_its_step(&self)},
        {"STAGED", NULL, self.staged},
        {"FAR", NULL, self.far ? FAR : 1},
        {"PARTS", NULL, self.parts},
        {"DRAFT_PARTS", NULL, self.parts && (!self.large || fold_draft_has_parts(plan, &self.a))},
        {"GATHERED", NULL, parts_gathered(&self)},
        {"CLUSTER", NULL, self.cluster},
        {"LEAST_BLOCKS", NULL, least_blocks(&self)}};
    const kernel_request kernel = {"reduce.cu", "reduce",
                                   settings,    COUNT_OF(settings),
                                   plan,        general ? FORM_GENERAL : FORM_TUNED};
    if (!parts_prepare(&self, gpu))
        return false;
    const launch how = {blocks * self.a.parts, (int)(self.a.team * self.a.teams), 0, &self.a,
                        .cluster = self.cluster ? (int)self.a.parts : 0};
    return fold_launch_drafted(gpu, &kernel, &how);
}

/* A launch is what shows that a GPU has no room for a cluster. */
static bool reduce_along(device *gpu, task *work) {
    const bool had_clusters = gpu->has_clusters;
    if (reduce_launch(gpu, work, false, false))
        return true;
    if (gpu->has_clusters == had_clusters)
        return false;
    call_recover();
    return reduce_launch(gpu, work, false, false);
}

static bool reduce_tuned(device *gpu, task *work, void *stream) {
    (void)stream;
    if (!task_runs_across(work))
        return reduce_along(gpu, work);
    task_rotate(work, work->ndim - work->folded);
    const bool queued = reduce_launch(gpu, work, true, false);
    if (!queued)
        task_rotate(work, work->folded);
    return queued;
}

/* Axes of extent 1 come before each group. */
static bool reduce_general(device *gpu, task *work, void *stream) {
    (void)stream;
    const int kept = work->ndim - work->folded;
    const bool pads = work->ndim + 2 * (GENERAL_AXES - 1) <= TASK_DIMS;
    int order[TASK_DIMS] = {0}, count = 0;
    for (int d = 0; d < work->ndim; d++) {
        const int group = d == 0 ? kept : d == kept ? work->folded : GENERAL_AXES;
        for (int added = group; pads && added < GENERAL_AXES; added++)
            order[count++] = -1;
        order[count++] = d;
    }
    task_choose_axes(work, order, count);
    work->folded = pads ? (int)max64(work->folded, GENERAL_AXES) : work->folded;
    return reduce_launch(gpu, work, false, true);
}

bool cuda_reduce(device *gpu, task *work) {
    return cuda_launch_in_any_form(gpu, work, NULL, reduce_tuned, reduce_general);
}
