-- The table behind cv.flat: every export of the drop-in interfaces, with failures as Lua errors.

local ffi = require "cudavec.ffi"
local staging = require "cudavec.staging"

local library = ffi.open(require("cudavec.core").library_path)
local clear_error, last_error = library.cv_clear_error, library.cv_last_error

---Raises what went wrong in a call, or passes its results on. It is only ever tail-called, so level
---2 is the user's line.
---@param ok boolean
---@param ... any
---@return any ...
local function finish(ok, ...)
    local message = ok and last_error() or ...
    if message ~= "" then
        error(message, 3)
    end
    return ...
end

---@param side string
---@param memory any
---@param bytes number
---@return string? problem
local function too_short(side, memory, bytes)
    local length = type(memory) == "string" and #memory
        or getmetatable(memory) == "cudavec.ffi.buffer" and ffi.sizeof(memory)
    if length and bytes > length then
        return ("%s has %d bytes, but the copy needs %s"):format(side, length, bytes)
    end
end

---Only Lua knows how long a string or a buffer is, so the library cannot check this.
---@param dst any
---@param src any
---@param bytes any
---@param shift any
---@param kind any
---@return string? problem
local function copy_problem(dst, src, bytes, shift, kind)
    if type(dst) == "string" then
        return "dst is a string, which cannot be written; use a buffer"
    elseif type(bytes) == "number" and type(shift) == "number" and bytes > 0 then
        return too_short("dst", dst, bytes + (kind == 1 and shift or 0))
            or too_short("src", src, bytes + (kind == 2 and shift or 0))
    end
end

---What takes the place of pcall for a few functions.
---@type table<string, fun(call: function, ...: any): boolean, any>
local special = {}

function special.CudaMemcpy(call, ...)
    local dst, src, bytes = ...
    local problem = copy_problem(dst, src, bytes, 0)
    if problem then
        return false, "CudaMemcpy: " .. problem
    end
    return pcall(call, ...)
end

function special.CudaMemcpyShift(call, ...)
    local problem = copy_problem(...)
    if problem then
        return false, "CudaMemcpyShift: " .. problem
    end
    return pcall(call, ...)
end

-- Dead arrays hold device memory that the collector cannot see.
function special.CudaMalloc(call, ...)
    local ok, block = pcall(call, ...)
    if ok and last_error() ~= "" then
        collectgarbage()
        clear_error()
        return pcall(call, ...)
    end
    return ok, block
end

---@param ok boolean
---@param first any
---@param ... any
---@return boolean, any ...
local function drop_first(ok, first, ...)
    if not ok then
        return false, first
    end
    return true, ...
end

local function always(count)
    return function() return count end
end

local function volume_rank(...)
    local rank = select(5, ...)
    return type(rank) == "number" and math.min(rank, 3) or 0
end

---The lists in host memory whose length no prototype gives: a position, and the length needed.
---@type table<string, {[1]: integer, [2]: fun(...: any): number}>
local host_lists = {
    CUDAsum_arr = { 3, always(1) },
    CUDAsumpos_arr = { 3, always(1) },
    CUDAsum_carr = { 3, always(2) },
    CUDAmax_arr = { 3, always(2) },
    CUDAmin_arr = { 3, always(2) },
    CUDAarr_subsref_arr = { 5, always(1) },
    CUDAcarr_subsref_arr = { 5, always(1) },
    CUDAarr_subsasgn_arr = { 5, always(1) },
    CUDAcarr_subsasgn_arr = { 5, always(1) },
    CUDAarr_times_const_scramble = { 4, volume_rank },
    CUDAarr_times_const_checkerboard = { 4, volume_rank },
}

---@param name string
---@param ... any
---@return string? problem
local function host_list_problem(name, ...)
    local position, needed = host_lists[name][1], host_lists[name][2](...)
    local list = select(position, ...)
    if (type(list) == "table" or getmetatable(list) == "cudavec.ffi.buffer") and #list < needed then
        local text = "%s: argument %d is too short: it needs a length of %s, and has %d"
        return text:format(name, position, needed, #list)
    end
end

---@param name string
---@return function
local function bind(name)
    local prototype = ffi.prototype(library, name)
    local returns_error = prototype:find("^const char %*")
    local elements = staging.device_parameters(name, prototype)
    local call
    local function attempt(...)
        local problem = host_lists[name] and host_list_problem(name, ...)
        if problem then
            return false, problem
        elseif staging.is_needed(elements, ...) then
            return staging.call(library, name, elements, ...)
        end
        return (special[name] or pcall)(call, ...)
    end
    return function(...)
        call = call or library[name]
        clear_error()
        -- `finish` is no tail call, since Luas differ in whether that counts as a level.
        if returns_error then -- it raises the text instead
            return select(1, finish(drop_first(attempt(...))))
        end
        return select(1, finish(attempt(...)))
    end
end

---@type table<string, function>
local flat = {}
for _, name in ipairs(ffi.functions(library)) do
    if not name:find("^cv_") then
        flat[name] = bind(name)
    end
end
return flat
