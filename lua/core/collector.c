/* When to run Lua's collector, which sees an array as a few bytes however large it is. */
#include "core.h"

/* A collection takes time in proportion to the Lua heap, so the garbage that is allowed between two
 * grows with the heap too. A GPU makes garbage far faster than a CPU, and on a CPU reuse keeps
 * results in the cache. */
typedef struct allowance {
    int64_t bytes;
    int64_t heaps;
} allowance;

static const allowance gpu_allowance = {256 << 20, 256};
static const allowance cpu_allowance = {8 << 20, 16};

/* Views and pending arrays hold host memory alone, which neither Lua nor the gauges count. Few
 * enough of them stay in the processor's cache, which saves more than the collections cost. */
enum { SPARE_HANDLES = 128, HEAP_BYTES_PER_SPARE_HANDLE = 512, STEP_BYTES = 4 << 20 };

/* A step reads the whole of each old table that was written since the last, such as a list of kept
 * results. So on a large heap steps come further apart, or they would take quadratic time. */
enum { HEAP_BYTES_PER_STEPPED_HANDLE = 4096 };

static int64_t larger(int64_t a, int64_t b) { return a > b ? a : b; }

static int64_t heap_bytes(lua_State *L) { return (int64_t)lua_gc(L, LUA_GCCOUNT) * 1024; }

void collector_run(lua_State *L) {
    module_state *state = lua_touserdata(L, STATE_INDEX);
    lua_gc(L, LUA_GCCOLLECT);
    state->handle_limit = 2 * state->handles + heap_bytes(L) / HEAP_BYTES_PER_SPARE_HANDLE;
    state->collected_heap = heap_bytes(L);
    state->stepped_handles = state->handles;
}

static bool growth_is_large(lua_State *L, cv_device device, int64_t settled, int64_t growth) {
    const allowance *allowed = device == CV_DEVICE_CPU ? &cpu_allowance : &gpu_allowance;
    if (growth > allowed->bytes && growth > allowed->bytes + allowed->heaps * heap_bytes(L))
        return true;
    int64_t limit = 0;
    return cv_memory_limit(&limit, device) == CV_OK && growth > (limit - settled) / 2;
}

/* A generational collector, as in the lua command, frees what died young in one cheap step. So a
 * step comes early and often, and a whole collection only where that was not enough. The steps of
 * an incremental collector cost too much, and Lua tells its mode only to one who sets it. */
static void collector_step(lua_State *L, module_state *state) {
    if (state->incremental)
        return;
    state->incremental = lua_gc(L, LUA_GCGEN, 0, 0) == LUA_GCINC;
    if (state->incremental)
        lua_gc(L, LUA_GCINC, 0, 0, 0);
    else
        lua_gc(L, LUA_GCSTEP, 0);
    state->stepped_handles = state->handles;
    /* Steps that are asked for keep Lua from ever starting a major collection of its own. */
    if (heap_bytes(L) > 2 * state->collected_heap)
        collector_run(L);
    else if (heap_bytes(L) < state->collected_heap)
        state->collected_heap = heap_bytes(L);
}

static bool handles_are_many(lua_State *L, module_state *state) {
    const int64_t spare = state->collected_heap / HEAP_BYTES_PER_STEPPED_HANDLE;
    if (state->handles > state->stepped_handles + larger(SPARE_HANDLES, spare))
        collector_step(L, state);
    return state->handles > state->handle_limit + 2 * SPARE_HANDLES;
}

void collector_check(lua_State *L, const cv_array *x) {
    module_state *state = lua_touserdata(L, STATE_INDEX);
    if (handles_are_many(L, state)) {
        collector_run(L);
        return;
    }
    cv_device device = cv_device_of(x);
    int64_t used = 0;
    if (device == CV_DEVICE_DEFAULT || cv_memory_in_use(&used, device) != CV_OK)
        return;
    int64_t *settled = &state->settled[(device - CV_DEVICE_CPU) % GAUGES];
    if (used == state->latest_use && used >= *settled)
        return;
    if (used > state->stepped_use + larger(STEP_BYTES, state->collected_heap)) {
        collector_step(L, state);
        cv_memory_in_use(&used, device);
        state->stepped_use = used;
    } else if (used < state->stepped_use) {
        state->stepped_use = used;
    }
    state->latest_use = used;
    if (used <= *settled) {
        *settled = used;
    } else if (growth_is_large(L, device, *settled, used - *settled)) {
        collector_run(L);
        cv_memory_in_use(settled, device);
    }
}
