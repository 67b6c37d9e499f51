/* A stack for each thread of a block. swapcontext() makes a system call, so it only enters a new
 * stack, and _longjmp() does the rest. The fortified one refuses to change stacks. */
#undef _FORTIFY_SOURCE
#define _GNU_SOURCE
#include "emulator.h"

#include <setjmp.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <ucontext.h>

/* The tops are staggered, or they would all compete for the same sets of the cache. */
enum { GUARD_BYTES = 256 << 10, STACK_BYTES = 1 << 20, STAGGER = 1088 };

static struct fibre {
    jmp_buf start, paused;
    bool fresh;
    span stack;
} fibres[HOST_FIBRE + 1];

static unsigned made, running = HOST_FIBRE;
static void (*fibre_body)(void);
span fibre_stack;

static void fibre_main(void) {
    if (_setjmp(fibres[made].start) == 0)
        _longjmp(fibres[HOST_FIBRE].paused, 1);
    fibre_body();
    abort();
}

static bool fibre_make(void) {
    char *guard = mmap(NULL, GUARD_BYTES + STACK_BYTES, PROT_NONE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    ucontext_t context;
    if (guard == MAP_FAILED ||
        mprotect(guard + GUARD_BYTES, STACK_BYTES, PROT_READ | PROT_WRITE) != 0 ||
        getcontext(&context) != 0)
        return false;
    context.uc_stack.ss_sp = guard + GUARD_BYTES;
    context.uc_stack.ss_size = STACK_BYTES - made % 128 * STAGGER;
    context.uc_link = NULL;
    fibres[made].stack = (span){(uintptr_t)context.uc_stack.ss_sp, context.uc_stack.ss_size};
    makecontext(&context, fibre_main, 0);
    return _setjmp(fibres[HOST_FIBRE].paused) != 0 || setcontext(&context) == 0;
}

bool fibres_reserve(unsigned count) {
    while (made < count && fibre_make())
        made++;
    return made >= count;
}

void fibres_restart(unsigned count, void (*body)(void)) {
    fibre_body = body;
    for (unsigned i = 0; i < count; i++)
        fibres[i].fresh = true;
}

void fibre_leave(unsigned to) {
    struct fibre *next = &fibres[to];
    const bool fresh = next->fresh;
    next->fresh = false;
    running = to;
    fibre_stack = next->stack;
    _longjmp(fresh ? next->start : next->paused, 1);
}

void fibre_switch(unsigned to) {
    if (to != running && _setjmp(fibres[running].paused) == 0)
        fibre_leave(to);
}
