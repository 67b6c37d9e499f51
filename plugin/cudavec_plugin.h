/* The header of a plugin. Include it in each of the plugin's files, after the header of any drop-in
 * interface that the file uses, and do not link the library. In one file, write:
 *
 *     CV_PLUGIN(plugin) {
 *         return cv_plugin_define(plugin, "saxpy", "a, x, y", 1, saxpy, "a * x + y");
 *     }
 *
 * The name of each export becomes a macro that reads the function's address from a slot. The
 * compiler emits a slot only for a function that is used, the linker gathers the slots in one
 * section, and CV_PLUGIN fills them before its body runs. So a plugin asks for just what it calls.
 * Nothing else in this header is for a plugin's author. */
#ifndef CUDAVEC_PLUGIN_SOURCE_H
#define CUDAVEC_PLUGIN_SOURCE_H

#include "cudavec.h"

#include <stddef.h>

/* Of the exchange between the library and the two functions that CV_PLUGIN exports. New features
 * come as new functions of the library, and leave it as it is. */
#define CV_PLUGIN_VERSION 1

typedef void (*cv_import_address)(void);
typedef cv_status (*cv_importer)(cv_import_address *address, const char *name);
typedef struct cv_import {
    const char *name;
    cv_import_address address;
} cv_import;

#ifdef __cplusplus
#define CV_IMPORT_TYPE(function) decltype(&function)
#define CV_PLUGIN_LINKAGE extern "C"
#else
#define CV_IMPORT_TYPE(function) __typeof__(&(function))
#define CV_PLUGIN_LINKAGE extern
#endif

#ifdef _WIN32
/* The linker sorts the parts of a section by what follows the $, and may put zeros between them. */
#ifdef _MSC_VER
#pragma section(".data$cv.import.a", read, write)
#pragma section(".data$cv.import.m", read, write)
#pragma section(".data$cv.import.z", read, write)
#define CV_IMPORT_IN(part) __declspec(allocate(part)) __declspec(align(16))
#else
#define CV_IMPORT_IN(part) __attribute__((section(part), aligned(16)))
#endif
#define CV_IMPORT_SECTION CV_IMPORT_IN(".data$cv.import.m")
#define CV_IMPORT_BOUNDS                                                                        \
    CV_IMPORT_IN(".data$cv.import.a") static volatile cv_import cv_imports_first[1] = {{0, 0}}; \
    CV_IMPORT_IN(".data$cv.import.z") static volatile cv_import cv_imports_end[1] = {{0, 0}};
#define CV_PLUGIN_EXPORT CV_PLUGIN_LINKAGE __declspec(dllexport)
#else
/* The linker names the two ends of the section, and the last slot makes sure that there is one. */
#define CV_IMPORT_SECTION __attribute__((section("cv_imports")))
#define CV_IMPORT_BOUND(name, symbol) CV_PLUGIN_LINKAGE volatile cv_import name[] __asm__(symbol);
#define CV_IMPORT_BOUNDS                                              \
    __asm__(".hidden __start_cv_imports\n.hidden __stop_cv_imports"); \
    CV_IMPORT_BOUND(cv_imports_first, "__start_cv_imports")           \
    CV_IMPORT_BOUND(cv_imports_end, "__stop_cv_imports")              \
    CV_IMPORT_SECTION __attribute__((used)) static volatile cv_import cv_imports_none = {0, 0};
#define CV_PLUGIN_EXPORT CV_PLUGIN_LINKAGE __attribute__((visibility("default")))
#endif

#define CV_IMPORT(function)                                                \
    static inline CV_IMPORT_TYPE(function) cv_imported_##function(void) {  \
        CV_IMPORT_SECTION static volatile cv_import slot = {#function, 0}; \
        return (CV_IMPORT_TYPE(function))slot.address;                     \
    }

/* The slots are no one array to the compiler, so this steps through them as numbers. */
static inline cv_status cv_imports_fill(uintptr_t first, uintptr_t end, cv_importer importer) {
    /* Another copy of the library must not take over the slots, since arrays belong to one. */
    static cv_importer owner;
    cv_import_address address = NULL;
    cv_status status = CV_OK;
    if (owner && owner != importer) {
        status = importer(&address, "cv_plugin_fail");
        return status != CV_OK ? status
                               : ((CV_IMPORT_TYPE(cv_plugin_fail))address)(
                                     CV_UNSUPPORTED, "another copy of cudavec has loaded it");
    }
    owner = importer;
    for (uintptr_t at = first; at < end && status == CV_OK; at += sizeof(cv_import)) {
        volatile cv_import *slot = (volatile cv_import *)at;
        if (slot->name && (status = importer(&address, slot->name)) == CV_OK)
            slot->address = address;
    }
    return status;
}

/* Starts the function that defines the plugin's operations, and names its `cv_plugin *`. */
#define CV_PLUGIN(plugin)                                                                     \
    CV_IMPORT_BOUNDS                                                                          \
    static cv_status cv_plugin_body(cv_plugin *);                                             \
    CV_PLUGIN_EXPORT int32_t cudavec_plugin_version(void);                                    \
    CV_PLUGIN_EXPORT cv_status cudavec_plugin_open(cv_plugin *cv_self, cv_importer cv_find);  \
    int32_t cudavec_plugin_version(void) { return CV_PLUGIN_VERSION; }                        \
    cv_status cudavec_plugin_open(cv_plugin *cv_self, cv_importer cv_find) {                  \
        const cv_status cv_filled =                                                           \
            cv_imports_fill((uintptr_t)cv_imports_first, (uintptr_t)cv_imports_end, cv_find); \
        return cv_filled != CV_OK ? cv_filled : cv_plugin_body(cv_self);                      \
    }                                                                                         \
    static cv_status cv_plugin_body(cv_plugin *plugin) /* NOLINT(bugprone-macro-parentheses) */

#include "cudavec/imports.inc"

#endif
