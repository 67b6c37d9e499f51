/* One thread forks while another is inside a plugin's start. */
#define _POSIX_C_SOURCE 200809L
#include "fixtures.h"
#include "platform/thread.h"

#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_SECONDS = 60 };

static void load_the_one_that_waits(void *argument) {
    (void)argument;
    loaded(fixture("waits").text);
}

static int load_in_child(void) {
    const cv_plugin *none = NULL;
    alarm(PATIENCE_SECONDS);
    CHECK_VALUES(NEW(cv_plugin_call, 1, loaded(fixture("probe").text), "count_loads", NULL, 0), 1);
    CHECK_INT(cv_load_plugin(&none, fixture("waits").text), CV_UNSUPPORTED);
    CHECK_ERROR("another thread was starting the plugin when the process forked");
    const int status = check_summary();
    fflush(stdout);
    return status;
}

static void the_child_loads_all_but_the_half_started_plugin(void) {
    thread loader = {.run = load_the_one_that_waits};
    remove(WAITS_FOR);
    if (!CHECK_INT(mkfifo(WAITS_FOR, 0600), 0) || !CHECK(thread_start(&loader)))
        return;
    /* This returns once the plugin has opened the other end. */
    FILE *gate = fopen(WAITS_FOR, "w");
    fflush(stdout);
    const pid_t child = fork();
    if (child == 0)
        _exit(load_in_child());
    int status = -1;
    CHECK_INT(waitpid(child, &status, 0), child);
    CHECK_INT(status, 0);
    CHECK(gate && fclose(gate) == 0);
    thread_join(&loader);
    loaded(fixture("waits").text);
    remove(WAITS_FOR);
}

int main(void) {
    RUN(the_child_loads_all_but_the_half_started_plugin);
    return check_summary();
}
