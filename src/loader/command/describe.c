/* cudavec describe */
#include "command.h"

#include "platform/platform.h"

#include <stdio.h>
#include <stdlib.h>

int command_describe(int count, char **words) {
    (void)count;
    (void)words;
    library_function describe = library_symbol(session_loader()->library, "cv_describe");
    if (!describe)
        command_fail(EXIT_FAILURE, "the library has no cv_describe");
    fputs(((const char *(*)(void))describe)(), stdout);
    return EXIT_SUCCESS;
}
