/* A plugin whose start lasts until a named pipe is closed. */
#include <cudavec_plugin.h>
#include <stdio.h>

CV_PLUGIN(plugin) {
    (void)plugin;
    FILE *gate = fopen(WAITS_FOR, "r");
    if (!gate)
        return cv_plugin_fail(CV_FILE_ERROR, "there is no pipe");
    fgetc(gate);
    fclose(gate);
    return CV_OK;
}
