---@meta cudavec.ffi
-- luacheck: no unused args

---An open shared library. Its keys are the declared functions and enum constants.
---@class cudavec.ffi.library: userdata
---@field [string] function|integer

---Typed host memory, indexed from 1 with bounds checks.
---@class cudavec.ffi.buffer: userdata
---@field [integer] any
---@operator len: integer

---An address with the type that it points to, such as an opaque handle.
---@class cudavec.ffi.pointer: userdata

---@alias cudavec.ffi.memory cudavec.ffi.buffer|cudavec.ffi.pointer|lightuserdata

local ffi = {}

---Opens a shared library. Without declarations it uses the library's own cv_declarations().
---@param path string
---@param declarations? string|{file: string}
---@return cudavec.ffi.library
function ffi.open(path, declarations) end

---Closes a library. Its functions, pointers and the buffers of its types then raise errors.
---@param library cudavec.ffi.library
function ffi.close(library) end

---The names of the declared functions, in order.
---@param library cudavec.ffi.library
---@return string[]
function ffi.functions(library) end

---@param library cudavec.ffi.library
---@param name string
---@return string? prototype
function ffi.prototype(library, name) end

---As an argument, `ffi.out` asks for one more result, and `ffi.out(count)` for a list.
---@param count integer
---@return userdata
function ffi.out(count) end

---@param type string a C type, such as "double" or "const char *"
---@param contents? integer|any[]|string a count of zeroed elements (1 by default), values or bytes
---@param library? cudavec.ffi.library the one that declares the type
---@return cudavec.ffi.buffer
function ffi.buffer(type, contents, library) end

---The bytes of a type or of a whole buffer.
---@param what string|cudavec.ffi.buffer
---@param library? cudavec.ffi.library
---@return integer
function ffi.sizeof(what, library) end

---A pointer moved by some bytes, or a view of the rest of a buffer.
---@generic T: cudavec.ffi.memory
---@param memory T
---@param bytes integer
---@return T
function ffi.offset(memory, bytes) end

---The bare address, which suits any pointer parameter and keeps nothing alive.
---@param memory cudavec.ffi.memory
---@return lightuserdata
function ffi.address(memory) end

---Host memory as a string: `bytes` of it, or up to the first zero byte.
---@param memory cudavec.ffi.memory
---@param bytes? integer
---@return string
function ffi.string(memory, bytes) end

---Elements in host memory as a list. A pointer needs the count.
---@param memory cudavec.ffi.buffer|cudavec.ffi.pointer
---@param count? integer
---@return any[]
function ffi.read(memory, count) end

return ffi
