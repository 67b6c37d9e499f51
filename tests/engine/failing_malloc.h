/* The allocator, as the linker's --wrap puts it between the library's objects and the C library. */
#ifndef CUDAVEC_TESTS_FAILING_MALLOC_H
#define CUDAVEC_TESTS_FAILING_MALLOC_H

#include <stdbool.h>

/* Lets `count` allocations succeed and fails the next one. */
void malloc_fail_after(int count);
/* Calls that off, and tells whether the failure came. */
bool malloc_stop_failing(void);
int malloc_live_blocks(void);

#endif
