/* The objects of `require "cudavec.ffi"`, and conversion between Lua and C values.
 *
 * Types belong to a library, so each object holds its library as its first user value. */
#ifndef CUDAVEC_LUA_FFI_OBJECTS_H
#define CUDAVEC_LUA_FFI_OBJECTS_H

#include "compat.h"
#include "loader/loader.h"

#define LIBRARY_TYPE "cudavec.ffi.library"
#define BUFFER_TYPE "cudavec.ffi.buffer"
#define POINTER_TYPE "cudavec.ffi.pointer"
#define OUT_TYPE "cudavec.ffi.out"

/* Raises a formatted Lua error. Unlike luaL_error(), it is known not to return. */
_Noreturn void raise_error(lua_State *L, const char *format, ...);
/* Makes a metatable that scripts cannot reach. */
void register_type(lua_State *L, const char *name, const luaL_Reg *functions);
/* A string argument for C, which must have no zero byte. */
const char *check_text(lua_State *L, int index);

/* ---- library.c ---- */

typedef struct library {
    loader loaded;
    bool is_open;
} library;

void library_register(lua_State *L);
void library_check_open(lua_State *L, const library *self);
/* Reads the type named at `index`, in the library at `library_index` or, if that is none or nil,
 * among the standard types. It pushes the library that owns the type. */
const ctype *library_check_type(lua_State *L, int index, int library_index);

int module_open(lua_State *L);
int module_close(lua_State *L);
int module_functions(lua_State *L);
int module_prototype(lua_State *L);

/* ---- call.c ---- */

/* Pushes the Lua function that calls a bound function of the library at `owner`. */
void call_push_function(lua_State *L, int owner, cfunction *function);
int module_out(lua_State *L);
/* The n of ffi.out(n). */
int out_length(lua_State *L);

/* ---- memory.c ---- */

/* A buffer, or a typed pointer. */
typedef struct memory {
    const library *owner;
    const ctype *element;
    char *address;
    size_t count; /* of a buffer */
    bool is_buffer;
} memory;

void memory_register(lua_State *L);
/* NULL for any other value; an error if its library is closed. */
memory *memory_test(lua_State *L, int index);
void memory_push_pointer(lua_State *L, int owner, const ctype *target, void *address);
/* Pushes zeroed room for `count` elements, which the collector owns. */
void *memory_push_storage(lua_State *L, const ctype *element, size_t count);

int module_buffer(lua_State *L);
int module_sizeof(lua_State *L);
int module_offset(lua_State *L);
int module_address(lua_State *L);
int module_string(lua_State *L);
int module_read(lua_State *L);

/* ---- store.c: from Lua to C ---- */

/* One step from an argument towards the value that is being converted, for errors. */
typedef struct place {
    const struct place *outer;
    const char *field; /* or NULL for an element */
    size_t position;
} place;

typedef struct converter {
    lua_State *L;
    /* The stack slot of a table that keeps alive what stored pointers point to. It may hold nil
     * until the table is needed. */
    int anchors;
    const cfunction *function; /* NULL when filling a buffer */
    size_t parameter;
    const place *inside;
    bool with_arrays; /* see arrays_serve() */
} converter;

/* Raises an error that says which argument, field and element is wrong. */
_Noreturn void converter_fail(const converter *c, const char *format, ...);
/* Pops a value and keeps it alive. */
void converter_anchor(const converter *c);
/* `destination` must be zeroed, and `index` absolute. */
void store_value(converter *c, int index, const ctype *type, void *destination);
/* The length of the table at `index`, which must be a list. */
size_t store_list_length(const converter *c, int index);
void store_elements(converter *c, int index, const ctype *element, size_t count, void *destination);

/* ---- arrays.c: the arrays of `require "cudavec"` ---- */

/* Whether the function has handles, and they are those of that module's copy of the library. */
bool arrays_serve(lua_State *L, const library *owner, const cfunction *function);
/* The handle of an array or a scalar, which the anchors hold; NULL for another type. */
void *arrays_store(converter *c, int index, const ctype *type);
/* Lets go of those handles. */
void arrays_end_call(const converter *c, const void *result);
/* If the type is a handle, pushes a list of `count` arrays, or for 0 one array. */
bool arrays_push(lua_State *L, const ctype *type, size_t count, const void *source);
/* The handle of an open array, else NULL. */
void *arrays_address(lua_State *L, int index);

/* ---- push.c: from C to Lua. `owner` is the absolute index of the type's library. ---- */

void push_value(lua_State *L, int owner, const ctype *type, const void *source);
void push_elements(lua_State *L, int owner, const ctype *element, size_t count, const void *source);

#endif
