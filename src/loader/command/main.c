/* Options, and the choice of a subcommand. */
#include "command.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char help[] =
    "Usage: cudavec [OPTION...] COMMAND [ARGUMENT...]\n"
    "\n"
    "Commands:\n"
    "  info                 the device, the libraries found and the kernel cache\n"
    "  exports [TEXT]       the prototypes of all functions, or of those with TEXT in their name\n"
    "  describe             every function, type and constant as JSON, for generating bindings\n"
    "  call NAME [ARG...]   call a function and print its results\n"
    "  selftest             check the flat and packed interfaces against known answers\n"
    "  pack FILE ARCHITECTURES SOURCE...\n"
    "                       compile kernels ahead, for a list such as sm_80,sm_90. A source is a\n"
    "                       file that CUDAVEC_RECORD made, a pack, or flat, packed or cudamat\n"
    "  plugin FILE [NAME [ARG...]]\n"
    "                       list a plugin's operations, or call one\n"
    "\n"
    "Options:\n"
    "  --library PATH       use this shared library, not the libcudavec beside the command\n"
    "  --declarations FILE  read C declarations from a file, not from cv_declarations()\n"
    "  --declare TEXT       the same, from the command line\n"
    "  --help, --version\n"
    "\n"
    "Arguments of call, one for each parameter:\n"
    "  3  -2.5  true  CV_ALL_AXES  float32   numbers, and enum constants or their last words\n"
    "  '[1, 2, 3]'  'int32:[[1], [2]]'       lists and arrays, uploaded where they need to be\n"
    "  '{1, 2}'  '{start=1, stop=4}'         structs\n"
    "  out  out:N                            room for one result or for N\n"
    "  null  FILE.npy                        a null pointer; an array from a file\n"
    "The results that lead a cv_* function's parameters may be left out.\n"
    "\n"
    "Examples:\n"
    "  cudavec call cv_matmul '[[1, 2], [3, 4]]' '[1, 1]'\n"
    "  cudavec call Cuda_Add 0 3 '[1, 2, 3]' '[10, 20, 30]' out:3\n"
    "  cudavec --library libm.so.6 --declare 'double frexp(double, int *e);' call frexp 48 out\n"
    "\n"
    "CUDAVEC_DEVICE=cpu|cuda|cuda:N chooses the device.\n";

static const struct {
    const char *name;
    int (*run)(int count, char **words);
    int fewest, most;
    const char *usage;
} commands[] = {
    {"info", command_info, 0, 0, "info"},
    {"exports", command_exports, 0, 1, "exports [TEXT]"},
    {"describe", command_describe, 0, 0, "describe"},
    {"call", command_call, 1, INT32_MAX, "call NAME [ARG...]"},
    {"selftest", command_selftest, 0, 0, "selftest"},
    {"pack", command_pack, 3, INT32_MAX, "pack FILE ARCHITECTURES SOURCE..."},
    {"plugin", command_plugin, 1, INT32_MAX, "plugin FILE [NAME [ARG...]]"},
};

enum { OPTION_LIBRARY, OPTION_DECLARE, OPTION_DECLARATIONS, OPTION_COUNT };
static const char *const option_names[OPTION_COUNT] = {"--library", "--declare", "--declarations"};

static int finish_output(int status) {
    if (fflush(stdout) != 0 || ferror(stdout))
        command_fail(EXIT_FAILURE, "cannot write the output");
    return status;
}

static _Noreturn void print_and_exit(const char *text) {
    fputs(text, stdout);
    exit(finish_output(EXIT_SUCCESS));
}

/* Reads `--name value` or `--name=value`, and gives how many words that took. */
static int read_option(const char *values[OPTION_COUNT], const char *word, const char *next) {
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0)
        print_and_exit(help);
    if (strcmp(word, "--version") == 0)
        print_and_exit("cudavec " CUDAVEC_VERSION "\n");
    size_t length = strcspn(word, "=");
    for (int i = 0; i < OPTION_COUNT; i++) {
        if (strlen(option_names[i]) != length || strncmp(word, option_names[i], length) != 0)
            continue;
        if (values[i])
            command_fail(EXIT_USAGE, "%s is given twice", option_names[i]);
        values[i] = word[length] ? word + length + 1 : next;
        if (!values[i])
            command_fail(EXIT_USAGE, "%s needs a value", word);
        return word[length] ? 1 : 2;
    }
    command_fail(EXIT_USAGE, "unknown option '%s'; see cudavec --help", word);
}

/* Moves the words that are no options to the front, and counts them. A single dash starts a
 * negative number. */
static int read_options(const char *values[OPTION_COUNT], int count, char **words) {
    int kept = 0;
    bool only_words = false;
    for (int i = 0; i < count;) {
        if (only_words || (strncmp(words[i], "--", 2) != 0 && strcmp(words[i], "-h") != 0)) {
            words[kept++] = words[i++];
        } else if (strcmp(words[i], "--") == 0) {
            only_words = true;
            i++;
        } else {
            i += read_option(values, words[i], i + 1 < count ? words[i + 1] : NULL);
        }
    }
    return kept;
}

int command_main(int count, char **arguments) {
    const char *options[OPTION_COUNT] = {NULL};
    char **words = arguments + 1;
    count = read_options(options, count - 1, words);
    if (count == 0) {
        fputs(help, stderr);
        return EXIT_USAGE;
    }
    if (options[OPTION_DECLARE] && options[OPTION_DECLARATIONS])
        command_fail(EXIT_USAGE, "give --declare or --declarations, not both");
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
        if (strcmp(words[0], commands[i].name) != 0)
            continue;
        if (count - 1 < commands[i].fewest || count - 1 > commands[i].most)
            command_fail(EXIT_USAGE, "usage: cudavec %s", commands[i].usage);
        session_open(options[OPTION_LIBRARY], options[OPTION_DECLARE],
                     options[OPTION_DECLARATIONS]);
        return finish_output(commands[i].run(count - 1, words + 1));
    }
    command_fail(EXIT_USAGE, "unknown command '%s'; see cudavec --help", words[0]);
}
