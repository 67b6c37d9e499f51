/* The entry point. Windows gives the arguments whole only as UTF-16. */
#include "command.h"

#ifdef _WIN32
#include <stdlib.h>
#include <windows.h>

int wmain(int count, wchar_t **wide);

int wmain(int count, wchar_t **wide) {
    char **arguments = calloc((size_t)count + 1, sizeof *arguments);
    for (int i = 0; i < count; i++) {
        int bytes = WideCharToMultiByte(CP_UTF8, 0, wide[i], -1, NULL, 0, NULL, NULL);
        char *text = malloc((size_t)bytes);
        if (!arguments || !text)
            command_fail(EXIT_FAILURE, "out of memory");
        WideCharToMultiByte(CP_UTF8, 0, wide[i], -1, text, bytes, NULL, NULL);
        arguments[i] = text;
    }
    SetConsoleOutputCP(CP_UTF8);
    return command_main(count, arguments);
}
#else
int main(int count, char **arguments) { return command_main(count, arguments); }
#endif
