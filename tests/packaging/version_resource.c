/* Windows reads the DLL's version, which installers go by. */
#include "check.h"
#include "cudavec.h"

#include <stdio.h>
#include <windows.h>

static void the_resource_has_the_librarys_version(void) {
    wchar_t path[1024];
    char resource[4096], version[32];
    VS_FIXEDFILEINFO *fixed = NULL;
    UINT bytes = 0;
    if (!CHECK(GetModuleFileNameW(GetModuleHandleW(L"cudavec.dll"), path, COUNT_OF(path))) ||
        !CHECK(GetFileVersionInfoW(path, 0, sizeof resource, resource)) ||
        !CHECK(VerQueryValueW(resource, L"\\", (void **)&fixed, &bytes)))
        return;
    snprintf(version, sizeof version, "%d.%d.%d", HIWORD(fixed->dwFileVersionMS),
             LOWORD(fixed->dwFileVersionMS), HIWORD(fixed->dwFileVersionLS));
    CHECK_CONTAINS(version, cv_version());
    CHECK(wcsstr(path, L"dossier d\u00e9plac\u00e9") != NULL);
}

int main(void) {
    RUN(the_resource_has_the_librarys_version);
    return check_summary();
}
