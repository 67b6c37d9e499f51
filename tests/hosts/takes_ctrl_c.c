/* A DLL that sets a handler of Ctrl-C, as NVRTC does. */
#include <windows.h>

__declspec(dllexport) void handler_set(PHANDLER_ROUTINE handler);

void handler_set(PHANDLER_ROUTINE handler) { SetConsoleCtrlHandler(handler, TRUE); }
