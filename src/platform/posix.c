#include "platform/native.h"
#include "platform/thread.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

/* ISO C has no cast between the two. */
typedef union address {
    void *object;
    library_function function;
} address;

void *library_open(const char *path) { return dlopen(path, RTLD_LAZY | RTLD_LOCAL); }

/* dlopen() knows a library by its name, which after a chdir() a relative path would confuse. */
void *library_open_file(const char *path) {
    char absolute[PATH_BYTES];
    return realpath(path, absolute) ? dlopen(absolute, RTLD_NOW | RTLD_LOCAL) : NULL;
}

bool library_is_cut_short(FILE *file) {
    ElfW(Ehdr) header;
    ElfW(Phdr) segment;
    if (fread(&header, sizeof header, 1, file) != 1 ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_phentsize != sizeof segment ||
        fseek(file, (long)header.e_phoff, SEEK_SET) != 0)
        return false;
    const uint64_t size = (uint64_t)file_size(file);
    for (int i = 0; i < header.e_phnum; i++)
        if (fread(&segment, sizeof segment, 1, file) != 1 ||
            (segment.p_type == PT_LOAD && segment.p_offset + segment.p_filesz > size))
            return true;
    return false;
}

void library_close(void *library) { dlclose(library); }

library_function library_symbol(void *library, const char *name) {
    return (address){.object = dlsym(library, name)}.function;
}

library_function library_neighbour(library_function function, const char *name) {
    Dl_info info;
    void *library = dladdr((address){.function = function}.object, &info)
                        ? dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD)
                        : NULL;
    if (!library)
        return NULL;
    const library_function found = library_symbol(library, name);
    dlclose(library);
    return found;
}

const char *library_error(void) {
    const char *text = dlerror();
    return text ? text : "unknown error";
}

bool library_path(char path[PATH_BYTES], library_function function) {
    Dl_info info;
    void *map = NULL;
    void *program_map = NULL;
    if (!dladdr1((address){.function = function}.object, &info, &map, RTLD_DL_LINKMAP))
        return false;
    /* For the program itself dladdr() only repeats argv[0]. */
    void *program = dlopen(NULL, RTLD_LAZY);
    dlinfo(program, RTLD_DI_LINKMAP, &program_map);
    dlclose(program);
    if (map == program_map)
        return realpath("/proc/self/exe", path) != NULL;
    /* The origin was made absolute at load time, so a later chdir() does not move it. */
    char origin[PATH_BYTES];
    const char *slash = strrchr(info.dli_fname, '/');
    return slash && dlinfo(map, RTLD_DI_ORIGIN, origin) == 0 &&
           snprintf(path, PATH_BYTES, "%s%s", origin, slash) < PATH_BYTES;
}

/* The linker's -z nodelete has done it. */
void library_pin(library_function function) { (void)function; }

FILE *file_open(const char *path, const char *mode) { return fopen(path, mode); }

static bool is_regular(const struct stat *status) {
    if (!S_ISREG(status->st_mode))
        errno = S_ISDIR(status->st_mode) ? EISDIR : EINVAL;
    return S_ISREG(status->st_mode);
}

int64_t file_size(FILE *file) {
    struct stat status;
    return fstat(fileno(file), &status) == 0 && is_regular(&status) ? status.st_size : -1;
}

bool file_seek(FILE *file, int64_t offset) { return fseeko(file, offset, SEEK_SET) == 0; }

bool file_remove(const char *path) { return unlink(path) == 0; }

void file_touch(const char *path) { utimensat(AT_FDCWD, path, NULL, 0); }

void folder_visit(const char *path, folder_visitor *visit, void *context) {
    DIR *folder = opendir(path);
    if (!folder)
        return;
    for (struct dirent *entry; (entry = readdir(folder));) {
        struct stat status;
        if (fstatat(dirfd(folder), entry->d_name, &status, 0) == 0 && S_ISREG(status.st_mode))
            visit(context, entry->d_name, status.st_size, status.st_mtime);
    }
    closedir(folder);
}

int64_t native_process_id(void) { return getpid(); }

void native_make_folder(const char *path) { mkdir(path, 0700); }

/* The name at the end of a chain of links that leads to no file, which realpath() refuses. */
static bool missing_target(char resolved[PATH_BYTES], const char *path) {
    enum { MOST_LINKS = 40 };
    char target[PATH_BYTES];
    size_t kept = 0;
    for (int links = 0; links <= MOST_LINKS; links++) {
        if (kept + strlen(path) >= PATH_BYTES) {
            errno = ENAMETOOLONG;
            return false;
        }
        memcpy(resolved + kept, path, strlen(path) + 1);
        const ssize_t length = readlink(resolved, target, sizeof target - 1);
        if (length < 0)
            return true;
        target[length] = '\0';
        const char *slash = strrchr(resolved, '/');
        kept = slash && target[0] != '/' ? (size_t)(slash - resolved) + 1 : 0;
        path = target;
    }
    errno = ELOOP;
    return false;
}

bool native_resolve_target(char resolved[PATH_BYTES], const char *path) {
    struct stat status;
    if (stat(path, &status) != 0)
        return errno == ENOENT && missing_target(resolved, path);
    return is_regular(&status) && access(path, W_OK) == 0 && realpath(path, resolved);
}

bool native_flush_to_disk(FILE *file) { return fsync(fileno(file)) == 0; }

void native_inherit(const file_draft *draft) {
    FILE *file = draft->file;
    struct stat status;
    if (stat(draft->path, &status) != 0)
        return;
    /* One at a time: a process that may not give a file away may still choose among its groups. */
    (void)!fchown(fileno(file), (uid_t)-1, status.st_gid);
    fchmod(fileno(file), status.st_mode & 0777);
    (void)!fchown(fileno(file), status.st_uid, (gid_t)-1);
}

bool native_replace(const char *from, const char *to) { return rename(from, to) == 0; }

bool environment_read(char value[PATH_BYTES], const char *name) {
    const char *text = getenv(name);
    return text && text[0] && snprintf(value, PATH_BYTES, "%s", text) < PATH_BYTES;
}

bool user_cache_folder(char path[PATH_BYTES]) {
    char home[PATH_BYTES];
    return environment_read(path, "XDG_CACHE_HOME") ||
           (environment_read(home, "HOME") &&
            snprintf(path, PATH_BYTES, "%s/.cache", home) < PATH_BYTES);
}

/* Aligned by hand, with malloc()'s own address just before the block: glibc's aligned allocators
 * are slow, and do not reuse a block that they gave, so a loop's heap would grow. */
void *pages_allocate(size_t bytes) {
    /* Huge pages take the first touch of a large array from 512 faults to one. */
    const size_t huge_page = (size_t)2 << 20;
    bool large = bytes >= 2 * huge_page;
    const size_t alignment = large ? huge_page : 256;
    char *start = malloc(bytes + alignment);
    if (!start)
        return NULL;
    char *block = start + (alignment - (uintptr_t)start % alignment);
    memcpy(block - sizeof start, (void *)&start, sizeof start);
#ifdef __SANITIZE_ADDRESS__
    ASAN_POISON_MEMORY_REGION(start, (size_t)(block - start) - sizeof start);
    ASAN_POISON_MEMORY_REGION(block + bytes, alignment - (size_t)(block - start));
#endif
    if (large)
        madvise(block, bytes, MADV_HUGEPAGE);
    return block;
}

void pages_release(void *block) {
    if (block)
        free(((void **)block)[-1]);
}

int64_t machine_total_memory(void) { return sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE); }

int64_t machine_free_memory(void) { return sysconf(_SC_AVPHYS_PAGES) * sysconf(_SC_PAGESIZE); }

int machine_processors(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

double machine_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

bool machine_entropy(uint64_t *bits) { return getentropy(bits, sizeof *bits) == 0; }

void mutex_lock(mutex *lock) { pthread_mutex_lock(lock); }

void mutex_unlock(mutex *lock) { pthread_mutex_unlock(lock); }

void condition_wait(condition *signal, mutex *lock) { pthread_cond_wait(signal, lock); }

void condition_wake_all(condition *signal) { pthread_cond_broadcast(signal); }

static void *thread_main(void *argument) {
    thread *worker = argument;
    worker->run(worker->argument);
    return NULL;
}

bool thread_start(thread *worker) {
    sigset_t all;
    sigset_t callers;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    if (worker->stack_bytes)
        pthread_attr_setstacksize(&attributes, worker->stack_bytes);
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &callers);
    bool started = pthread_create(&worker->handle, &attributes, thread_main, worker) == 0;
    pthread_attr_destroy(&attributes);
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
    return started;
}

void thread_join(thread *worker) { pthread_join(worker->handle, NULL); }

void thread_detach(thread *worker) { pthread_detach(worker->handle); }

void fork_handlers_add(void (*before)(void), void (*in_parent)(void), void (*in_child)(void)) {
    pthread_atfork(before, in_parent, in_child);
}

void forks_let_pass(void) { nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL); }

/* glibc's, for C++'s thread_local. exit() runs these before all that atexit() was given. */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
int __cxa_thread_atexit_impl(void (*destructor)(void *), void *object, void *library);
extern void *__dso_handle;
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static void (*exit_handler)(void);

static void main_thread_ends(void *unused) {
    (void)unused;
    exit_handler();
}

void exit_handler_set(void (*handler)(void)) {
    static bool main_has_asked;
    if (!exit_handler)
        atexit(exit_handler = handler);
    if (!main_has_asked && (main_has_asked = gettid() == getpid()))
        __cxa_thread_atexit_impl(main_thread_ends, NULL, (void *)&__dso_handle);
}
