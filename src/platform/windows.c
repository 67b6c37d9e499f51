#define _CRT_RAND_S
#include "platform/native.h"
#include "platform/thread.h"

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utime.h>
#include <windows.h>

static bool widen(wchar_t wide[PATH_BYTES], const char *text) {
    if (MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, wide, PATH_BYTES) > 0)
        return true;
    errno = EINVAL;
    return false;
}

static bool narrow(char text[PATH_BYTES], const wchar_t *wide) {
    return WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, PATH_BYTES, NULL, NULL) > 0;
}

void *library_open(const char *path) {
    wchar_t wide[PATH_BYTES];
    wchar_t absolute[PATH_BYTES];
    if (!widen(wide, path))
        return NULL;
    if (!strpbrk(path, "/\\"))
        return LoadLibraryExW(wide, NULL, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
    DWORD length = GetFullPathNameW(wide, PATH_BYTES, absolute, NULL);
    if (length == 0 || length >= PATH_BYTES)
        return NULL;
    return LoadLibraryExW(absolute, NULL,
                          LOAD_LIBRARY_SEARCH_DEFAULT_DIRS | LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR);
}

/* A file that is no DLL must not open a dialog. */
void *library_open_file(const char *path) {
    char spelled[PATH_BYTES + 2];
    snprintf(spelled, sizeof spelled, "%s%s", strpbrk(path, "/\\") ? "" : "./", path);
    DWORD mode = 0;
    SetThreadErrorMode(SEM_FAILCRITICALERRORS, &mode);
    void *library = library_open(spelled);
    const DWORD cause = GetLastError();
    SetThreadErrorMode(mode, NULL);
    SetLastError(cause);
    return library;
}

/* Windows checks that itself. */
bool library_is_cut_short(FILE *file) {
    (void)file;
    return false;
}

void library_close(void *library) { FreeLibrary(library); }

library_function library_symbol(void *library, const char *name) {
    return (library_function)GetProcAddress(library, name);
}

const char *library_error(void) {
    static _Thread_local char text[PATH_BYTES];
    wchar_t wide[512];
    DWORD flags =
        FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK;
    if (FormatMessageW(flags, NULL, GetLastError(), 0, wide, 512, NULL) && narrow(text, wide))
        return text;
    return "unknown error";
}

static HMODULE module_of(library_function function, DWORD flags) {
    union {
        library_function function;
        LPCWSTR name;
    } address = {function};
    HMODULE module = NULL;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | flags, address.name, &module);
    return module;
}

bool library_path(char path[PATH_BYTES], library_function function) {
    wchar_t wide[PATH_BYTES];
    HMODULE module = module_of(function, GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT);
    return module && GetModuleFileNameW(module, wide, PATH_BYTES) && narrow(path, wide);
}

library_function library_neighbour(library_function function, const char *name) {
    return library_symbol(module_of(function, GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT), name);
}

void library_pin(library_function function) { module_of(function, GET_MODULE_HANDLE_EX_FLAG_PIN); }

FILE *file_open(const char *path, const char *mode) {
    wchar_t wide[PATH_BYTES];
    wchar_t wide_mode[PATH_BYTES];
    if (!widen(wide, path) || !widen(wide_mode, mode))
        return NULL;
    if (!strchr(mode, 'x'))
        return _wfopen(wide, wide_mode);
    /* msvcrt.dll predates C11's exclusive mode. */
    int descriptor = _wopen(wide, _O_WRONLY | _O_CREAT | _O_EXCL | _O_BINARY, _S_IREAD | _S_IWRITE);
    return descriptor < 0 ? NULL : _fdopen(descriptor, "wb");
}

int64_t file_size(FILE *file) { return _filelengthi64(_fileno(file)); }

bool file_seek(FILE *file, int64_t offset) { return _fseeki64(file, offset, SEEK_SET) == 0; }

bool file_remove(const char *path) {
    wchar_t wide[PATH_BYTES];
    return widen(wide, path) && _wremove(wide) == 0;
}

void file_touch(const char *path) {
    wchar_t wide[PATH_BYTES];
    if (widen(wide, path))
        _wutime(wide, NULL);
}

void folder_visit(const char *path, folder_visitor *visit, void *context) {
    char name[PATH_BYTES];
    wchar_t pattern[PATH_BYTES];
    struct _wfinddata64_t entry;
    if (snprintf(name, sizeof name, "%s/*", path) >= PATH_BYTES || !widen(pattern, name))
        return;
    intptr_t search = _wfindfirst64(pattern, &entry);
    if (search == -1)
        return;
    do {
        if (!(entry.attrib & _A_SUBDIR) && narrow(name, entry.name))
            visit(context, name, entry.size, entry.time_write);
    } while (_wfindnext64(search, &entry) == 0);
    _findclose(search);
}

int64_t native_process_id(void) { return GetCurrentProcessId(); }

void native_make_folder(const char *path) {
    wchar_t wide[PATH_BYTES];
    if (widen(wide, path))
        CreateDirectoryW(wide, NULL);
}

/* Only an open file tells where its links lead, so a dangling link's target is made for a moment.
 */
bool native_resolve_target(char resolved[PATH_BYTES], const char *path) {
    wchar_t wide[PATH_BYTES];
    if (!widen(wide, path))
        return false;
    const DWORD attributes = GetFileAttributesW(wide);
    errno = ENAMETOOLONG;
    if (attributes == INVALID_FILE_ATTRIBUTES || !(attributes & FILE_ATTRIBUTE_REPARSE_POINT))
        return snprintf(resolved, PATH_BYTES, "%s", path) < PATH_BYTES;
    const DWORD sharing = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
    HANDLE file =
        CreateFileW(wide, GENERIC_WRITE, sharing, NULL, OPEN_ALWAYS, FILE_ATTRIBUTE_NORMAL, NULL);
    const bool is_new = GetLastError() != ERROR_ALREADY_EXISTS;
    errno = EACCES;
    if (file == INVALID_HANDLE_VALUE)
        return false;
    const DWORD length = GetFinalPathNameByHandleW(file, wide, PATH_BYTES, 0);
    const bool found = length > 0 && length < PATH_BYTES;
    CloseHandle(file);
    if (found && is_new)
        DeleteFileW(wide);
    return found && narrow(resolved, wide);
}

bool native_flush_to_disk(FILE *file) { return _commit(_fileno(file)) == 0; }

typedef BOOL(WINAPI *security_getter)(LPCWSTR, SECURITY_INFORMATION, void *, DWORD, DWORD *);
typedef BOOL(WINAPI *security_setter)(LPCWSTR, SECURITY_INFORMATION, void *);

/* One part at a time, since a process may be allowed only some. */
void native_inherit(const file_draft *draft) {
    static const SECURITY_INFORMATION parts[] = {
        GROUP_SECURITY_INFORMATION, DACL_SECURITY_INFORMATION, OWNER_SECURITY_INFORMATION};
    enum { MOST_BYTES = 1 << 17 };
    wchar_t from[PATH_BYTES], to[PATH_BYTES];
    if (!widen(from, draft->path) || !widen(to, draft->temporary) ||
        GetFileAttributesW(from) == INVALID_FILE_ATTRIBUTES)
        return;
    void *library = library_open("advapi32.dll"), *descriptor = malloc(MOST_BYTES);
    if (library && descriptor) {
        const security_getter get = (security_getter)library_symbol(library, "GetFileSecurityW");
        const security_setter set = (security_setter)library_symbol(library, "SetFileSecurityW");
        for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
            if (get(from, parts[i], descriptor, MOST_BYTES, &(DWORD){0}))
                set(to, parts[i], descriptor);
    }
    free(descriptor);
}

bool native_replace(const char *from, const char *to) {
    wchar_t wide_from[PATH_BYTES];
    wchar_t wide_to[PATH_BYTES];
    errno = EACCES;
    return widen(wide_from, from) && widen(wide_to, to) &&
           MoveFileExW(wide_from, wide_to, MOVEFILE_REPLACE_EXISTING);
}

bool environment_read(char value[PATH_BYTES], const char *name) {
    wchar_t wide_name[PATH_BYTES];
    wchar_t wide[PATH_BYTES];
    if (!widen(wide_name, name))
        return false;
    DWORD length = GetEnvironmentVariableW(wide_name, wide, PATH_BYTES);
    return length > 0 && length < PATH_BYTES && narrow(value, wide);
}

char *environment_copy(const char *name) {
    enum { LONGEST = 1 << 15, LONGEST_BYTES = 3 * LONGEST };
    wchar_t wide_name[PATH_BYTES];
    wchar_t *wide = malloc(LONGEST * sizeof *wide);
    char *value = malloc(LONGEST_BYTES);
    const DWORD length = wide && value && widen(wide_name, name)
                             ? GetEnvironmentVariableW(wide_name, wide, LONGEST)
                             : 0;
    if (length == 0 || length >= LONGEST ||
        !WideCharToMultiByte(CP_UTF8, 0, wide, -1, value, LONGEST_BYTES, NULL, NULL)) {
        free(value);
        value = NULL;
    }
    free(wide);
    return value;
}

bool user_cache_folder(char path[PATH_BYTES]) { return environment_read(path, "LOCALAPPDATA"); }

void *pages_allocate(size_t bytes) { return _aligned_malloc(bytes, 256); }

void pages_release(void *block) { _aligned_free(block); }

static MEMORYSTATUSEX memory_status(void) {
    MEMORYSTATUSEX status = {.dwLength = sizeof status};
    GlobalMemoryStatusEx(&status);
    return status;
}

int64_t machine_total_memory(void) { return (int64_t)memory_status().ullTotalPhys; }

int64_t machine_free_memory(void) { return (int64_t)memory_status().ullAvailPhys; }

int machine_processors(void) {
    SYSTEM_INFO system;
    GetSystemInfo(&system);
    return (int)system.dwNumberOfProcessors;
}

double machine_seconds(void) {
    LARGE_INTEGER count, frequency;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&frequency);
    return (double)count.QuadPart / (double)frequency.QuadPart;
}

/* rand_s() is the system's generator, and needs no import beyond msvcrt.dll. */
bool machine_entropy(uint64_t *bits) {
    unsigned low = 0;
    unsigned high = 0;
    const bool drawn = rand_s(&low) == 0 && rand_s(&high) == 0;
    *bits = (uint64_t)high << 32 | low;
    return drawn;
}

void mutex_lock(mutex *lock) { AcquireSRWLockExclusive((SRWLOCK *)lock); }

void mutex_unlock(mutex *lock) { ReleaseSRWLockExclusive((SRWLOCK *)lock); }

void condition_wait(condition *signal, mutex *lock) {
    SleepConditionVariableSRW((CONDITION_VARIABLE *)signal, (SRWLOCK *)lock, INFINITE, 0);
}

void condition_wake_all(condition *signal) {
    WakeAllConditionVariable((CONDITION_VARIABLE *)signal);
}

static DWORD WINAPI thread_main(void *argument) {
    thread *worker = argument;
    worker->run(worker->argument);
    return 0;
}

bool thread_start(thread *worker) {
    worker->handle = CreateThread(NULL, worker->stack_bytes, thread_main, worker,
                                  STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    return worker->handle != NULL;
}

void thread_join(thread *worker) {
    WaitForSingleObject(worker->handle, INFINITE);
    CloseHandle(worker->handle);
}

void thread_detach(thread *worker) { CloseHandle(worker->handle); }

void exit_handler_set(void (*handler)(void)) { (void)handler; }

void fork_handlers_add(void (*before)(void), void (*in_parent)(void), void (*in_child)(void)) {
    (void)before;
    (void)in_parent;
    (void)in_child;
}

void forks_let_pass(void) {}
