/* Changes what a loaded DLL calls, in the table of the functions that it imports. */
#include "platform/platform.h"

#include <string.h>
#include <windows.h>

static void slot_set(IMAGE_THUNK_DATA *slot, library_function function) {
    DWORD protection = 0;
    if (!VirtualProtect(slot, sizeof *slot, PAGE_READWRITE, &protection))
        return;
    slot->u1.Function = (ULONG_PTR)function;
    VirtualProtect(slot, sizeof *slot, protection, &protection);
}

/* A DLL's handle is its address, and its tables hold offsets from there. */
static void import_replace(char *base, const char *name, library_function replacement) {
    const IMAGE_NT_HEADERS *headers = (void *)(base + ((IMAGE_DOS_HEADER *)base)->e_lfanew);
    const DWORD table =
        headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress;
    const IMAGE_IMPORT_DESCRIPTOR *from = (void *)(base + table);
    for (; table && from->OriginalFirstThunk; from++) {
        const IMAGE_THUNK_DATA *wanted = (void *)(base + from->OriginalFirstThunk);
        IMAGE_THUNK_DATA *slot = (void *)(base + from->FirstThunk);
        for (; wanted->u1.AddressOfData; wanted++, slot++)
            if (!IMAGE_SNAP_BY_ORDINAL(wanted->u1.Ordinal) &&
                strcmp(base + wanted->u1.AddressOfData + offsetof(IMAGE_IMPORT_BY_NAME, Name),
                       name) == 0)
                slot_set(slot, replacement);
    }
}

static BOOL WINAPI handler_denied(PHANDLER_ROUTINE handler, BOOL adds) {
    (void)handler, (void)adds;
    return TRUE;
}

/* NVRTC has a C runtime of its own, whose signal() calls this. */
void library_deny_signals(void *library) {
    import_replace(library, "SetConsoleCtrlHandler", (library_function)handler_denied);
}
