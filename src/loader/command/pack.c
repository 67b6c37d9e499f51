/* `cudavec pack`. */
#include "command.h"

#include <stdio.h>
#include <stdlib.h>

int command_pack(int count, char **words) {
    int64_t kernels = 0;
    for (int i = 2; i < count; i++)
        if (!interface_collect(words[i]))
            session_check(session_api()->cv_pack_add(words[i]));
    session_check(session_api()->cv_pack_write(&kernels, words[0], words[1]));
    printf("%s holds %ld kernels for %s\n", words[0], (long)kernels, words[1]);
    return EXIT_SUCCESS;
}
