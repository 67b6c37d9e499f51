/* On Windows, a DLL that is denied signals sets no handler of Ctrl-C. The argument is its path. */
#include "check.h"
#include "platform/platform.h"

#include <windows.h>

static BOOL WINAPI handler(DWORD event) { return event == CTRL_C_EVENT; }

/* Removing a handler fails if it was not set. */
static bool sets_a_handler(void *library) {
    ((void (*)(PHANDLER_ROUTINE))library_symbol(library, "handler_set"))(handler);
    return SetConsoleCtrlHandler(handler, FALSE);
}

int main(int count, char **arguments) {
    void *library = count == 2 ? library_open(arguments[1]) : NULL;
    if (CHECK(library)) {
        CHECK(sets_a_handler(library));
        library_deny_signals(library);
        CHECK(!sets_a_handler(library));
    }
    return check_summary();
}
