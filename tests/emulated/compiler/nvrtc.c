/* A stand-in for NVRTC, whose "cubin" is a shared object for the host. A program is a temporary
 * folder, in which g++ preprocesses the source, and then compiles its translation. */
#define _GNU_SOURCE
#include "translate.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <nvrtc.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static const int architectures[] = {75, 80, 86, 89, 90, 100, 120};

/* With no __CUDA_ARCH__, the kernels leave out their PTX. */
static const char *const preprocess[] = {COMPILER,       "-std=c++17",       "-nostdinc",  "-w",
                                         "-D__CUDACC__", "-D__CUDACC_RTC__", "-I.",        "-E",
                                         "-xc++",        "kernel",           "-oexpanded", NULL};

/* Tests wait longer for the compiler than for their kernels, so it does not optimise. The
 * sanitizers' calls go to runtime/accesses.c. */
/* clang-format off */
static const char *const compile[] = {
    COMPILER, "-std=c++17", "-nostdinc", "-w", "-fpermissive", "-Wno-narrowing", "-fmax-errors=5",
    "-include", PRELUDE, "-O0", "-ffp-contract=off", "-fwrapv", "-fsigned-char",
    "-fno-exceptions", "-fno-rtti", "-fno-threadsafe-statics", "-fno-stack-protector",
    "-fno-asynchronous-unwind-tables",
    "-fsanitize=kernel-address,alignment,bounds-strict,integer-divide-by-zero,shift-exponent",
    "--param=asan-instrumentation-with-call-threshold=0", "--param=asan-stack=0",
    "--param=asan-globals=0",
    "-pipe", "-shared", "-fPIC", "-fno-plt", "-fvisibility=hidden", "-nostdlib", "-s",
    "-fno-use-linker-plugin", "-Wl,-z,noseparate-code,-z,norelro",
    "translated.cpp", RUNTIME, "-lm", "-lgcc", "-oimage", NULL};
/* clang-format on */

struct _nvrtcProgram {
    char folder[PATH_MAX];
};

static FILE *file_open(nvrtcProgram program, const char *name, const char *mode) {
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", program->folder, name);
    for (char *slash = path + strlen(program->folder); (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    return fopen(path, mode);
}

static bool file_write(nvrtcProgram program, const char *name, const char *text) {
    FILE *file = file_open(program, name, "we");
    const bool written = file && fputs(text, file) >= 0;
    return file && fclose(file) == 0 && written;
}

/* As NVRTC's, sizes count a final 0. */
static nvrtcResult file_size(nvrtcProgram program, const char *name, size_t *size) {
    FILE *file = file_open(program, name, "re");
    struct stat status;
    const bool known = file && fstat(fileno(file), &status) == 0;
    *size = known ? (size_t)status.st_size + 1 : 0;
    return file && fclose(file) == 0 && known ? NVRTC_SUCCESS : NVRTC_ERROR_INTERNAL_ERROR;
}

static nvrtcResult file_read(nvrtcProgram program, const char *name, char *bytes) {
    size_t size = 0;
    FILE *file =
        file_size(program, name, &size) == NVRTC_SUCCESS ? file_open(program, name, "re") : NULL;
    if (!file)
        return NVRTC_ERROR_INTERNAL_ERROR;
    const bool whole = fread(bytes, 1, size - 1, file) == size - 1;
    bytes[size - 1] = '\0';
    return fclose(file) == 0 && whole ? NVRTC_SUCCESS : NVRTC_ERROR_INTERNAL_ERROR;
}

static nvrtcResult command_run(nvrtcProgram program, const char *const *command) {
    posix_spawn_file_actions_t actions;
    if (posix_spawn_file_actions_init(&actions) != 0)
        return NVRTC_ERROR_OUT_OF_MEMORY;
    pid_t child = 0;
    const bool started =
        !posix_spawn_file_actions_addchdir_np(&actions, program->folder) &&
        !posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "log",
                                          O_WRONLY | O_CREAT | O_TRUNC, 0600) &&
        !posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO) &&
        !posix_spawn(&child, command[0], &actions, NULL, (char *const *)command, environ);
    posix_spawn_file_actions_destroy(&actions);
    int status = 0;
    if (!started || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) != child)
        return NVRTC_ERROR_INTERNAL_ERROR;
    return status == 0 ? NVRTC_SUCCESS : NVRTC_ERROR_COMPILATION;
}

static nvrtcResult translation_write(nvrtcProgram program, int architecture) {
    size_t size = 0;
    char *source = file_size(program, "expanded", &size) == NVRTC_SUCCESS ? malloc(size) : NULL;
    FILE *out = source && file_read(program, "expanded", source) == NVRTC_SUCCESS
                    ? file_open(program, "translated.cpp", "we")
                    : NULL;
    const bool done = out && translate(out, source, architecture) && !ferror(out);
    free(source);
    return out && fclose(out) == 0 && done ? NVRTC_SUCCESS : NVRTC_ERROR_INTERNAL_ERROR;
}

/* The version is part of each key of the library's cache. No NVRTC has this major, and the minor is
 * a hash of this folder and the prelude. */
nvrtcResult nvrtcVersion(int *major, int *minor) {
    *major = 0;
    *minor = SOURCES_HASH;
    return NVRTC_SUCCESS;
}

const char *nvrtcGetErrorString(nvrtcResult result) {
    return result == NVRTC_ERROR_INVALID_OPTION ? "the emulator makes no PTX"
                                                : "the emulator cannot run " COMPILER
                                                  ", or use the temporary folder";
}

nvrtcResult nvrtcGetNumSupportedArchs(int *numArchs) {
    *numArchs = sizeof architectures / sizeof *architectures;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetSupportedArchs(int *supportedArchs) {
    memcpy(supportedArchs, architectures, sizeof architectures);
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcCreateProgram(nvrtcProgram *prog, const char *src, const char *name,
                               int numHeaders, const char *const *headers,
                               const char *const *includeNames) {
    (void)name;
    nvrtcProgram program = malloc(sizeof *program);
    if (!program)
        return NVRTC_ERROR_OUT_OF_MEMORY;
    const char *temporary = getenv("TMPDIR");
    snprintf(program->folder, sizeof program->folder, "%s/cudavec-emulated-XXXXXX",
             temporary && *temporary ? temporary : "/tmp");
    if (!mkdtemp(program->folder)) {
        free(program);
        return NVRTC_ERROR_PROGRAM_CREATION_FAILURE;
    }
    bool written = file_write(program, "kernel", src);
    for (int i = 0; written && i < numHeaders; i++)
        written = file_write(program, includeNames[i], headers[i]);
    if (!written)
        nvrtcDestroyProgram(&program);
    *prog = program;
    return written ? NVRTC_SUCCESS : NVRTC_ERROR_PROGRAM_CREATION_FAILURE;
}

static int entry_remove(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    return remove(path);
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram *prog) {
    const int failed = nftw((*prog)->folder, entry_remove, 4, FTW_DEPTH | FTW_PHYS);
    free(*prog);
    *prog = NULL;
    return failed ? NVRTC_ERROR_INTERNAL_ERROR : NVRTC_SUCCESS;
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram prog, int numOptions, const char *const *options) {
    static const char prefix[] = "-arch=sm_";
    int architecture = 0;
    for (int i = 0; i < numOptions; i++)
        if (strncmp(options[i], prefix, strlen(prefix)) == 0)
            architecture = (int)strtol(options[i] + strlen(prefix), NULL, 10);
    nvrtcResult result = architecture ? command_run(prog, preprocess) : NVRTC_ERROR_INVALID_OPTION;
    if (result == NVRTC_SUCCESS)
        result = translation_write(prog, architecture);
    return result == NVRTC_SUCCESS ? command_run(prog, compile) : result;
}

nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram prog, size_t *logSizeRet) {
    return file_size(prog, "log", logSizeRet);
}

nvrtcResult nvrtcGetProgramLog(nvrtcProgram prog, char *log) { return file_read(prog, "log", log); }

nvrtcResult nvrtcGetCUBINSize(nvrtcProgram prog, size_t *cubinSizeRet) {
    return file_size(prog, "image", cubinSizeRet);
}

nvrtcResult nvrtcGetCUBIN(nvrtcProgram prog, char *cubin) {
    return file_read(prog, "image", cubin);
}

nvrtcResult nvrtcGetPTXSize(nvrtcProgram prog, size_t *ptxSizeRet) {
    (void)prog, (void)ptxSizeRet;
    return NVRTC_ERROR_INVALID_OPTION;
}

nvrtcResult nvrtcGetPTX(nvrtcProgram prog, char *ptx) {
    (void)prog, (void)ptx;
    return NVRTC_ERROR_INVALID_OPTION;
}
