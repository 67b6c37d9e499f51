-- Lua's own memory as arguments of cv.flat. The library knows where its blocks end, but not a list
-- or a buffer, which a GPU cannot reach either. So those spend the call in blocks.

local compat = require "cudavec.compat"
local ffi = require "cudavec.ffi"

local BUFFER, OUT = "cudavec.ffi.buffer", "cudavec.ffi.out"
local TO_DEVICE, TO_HOST = 1, 2

local staging = {}

---The element type of each parameter that points to device memory, by position.
---@param name string
---@param prototype string
---@return table<integer, string>
function staging.device_parameters(name, prototype)
    local on_device = name:find "^CUDA" and { float = true }
        or { double = true, float = true, int32_t = true, uint32_t = true }
    local elements, position = {}, 0
    for parameter in prototype:gmatch "[^,]+" do
        position = position + 1
        local element = parameter:match "([%w_]+) %*[%w_]+%)?$"
        elements[position] = on_device[element] and element or nil
    end
    return elements
end

---@param value any
---@return boolean
local function is_out(value)
    return value == ffi.out or getmetatable(value) == OUT
end

---@param elements table<integer, string>
---@param ... any
---@return boolean
function staging.is_needed(elements, ...)
    for position in pairs(elements) do
        local value = select(position, ...)
        if type(value) == "table" or getmetatable(value) == BUFFER or is_out(value) then
            return true
        end
    end
    return false
end

---@param value any
---@param element string
---@return userdata? buffer
local function as_buffer(value, element)
    if is_out(value) then
        return ffi.buffer(element, value == ffi.out and 1 or #value)
    elseif type(value) == "table" then
        return ffi.buffer(element, value)
    elseif getmetatable(value) == BUFFER then
        ffi.buffer(element .. " *")[1] = value -- an error if it holds another type
        return value
    end
end

---The views of one buffer all end together. They share a block, and so overlap as they did.
---@param buffer userdata
---@return lightuserdata
local function end_of(buffer)
    return ffi.address(ffi.offset(buffer, ffi.sizeof(buffer)))
end

---The call itself. `blocks` gets each block as it is allocated, under its buffer.
---@return boolean, any ...
local function call_staged(blocks, library, name, arguments, buffers, longest, outs)
    for _, whole in pairs(longest) do
        local ok, block = pcall(library.CudaMalloc, ffi.sizeof(whole))
        if not ok or not block then
            return false, ("%s: %s"):format(name, block or library.cv_last_error())
        end
        blocks[whole] = block
        library.CudaMemcpy(blocks[whole], whole, ffi.sizeof(whole), TO_DEVICE)
    end
    for position, buffer in pairs(buffers) do
        local whole = longest[end_of(buffer)]
        arguments[position] = ffi.offset(blocks[whole], ffi.sizeof(whole) - ffi.sizeof(buffer))
    end

    local results = compat.pack(pcall(library[name], compat.unpack(arguments, 1, arguments.n)))
    if not results[1] then
        return false, results[2]
    end
    library.CudaDeviceSynchronize() -- the call may have used a stream of the caller's
    for whole, block in pairs(blocks) do
        library.CudaMemcpy(whole, block, ffi.sizeof(whole), TO_HOST)
    end
    -- These follow the return value, and precede any result in host memory.
    local own = math.min(results.n, 2)
    for i, out in ipairs(outs) do
        compat.move(results, own + i, results.n, own + i + 1)
        results[own + i], results.n = out.single and out[1][1] or ffi.read(out[1]), results.n + 1
    end
    return compat.unpack(results, 1, results.n)
end

---A protected call, through blocks. An error of the library's is left in cv_last_error().
---@param library table
---@param name string
---@param elements table<integer, string>
---@param ... any
---@return boolean, any ...
function staging.call(library, name, elements, ...)
    local arguments, buffers, longest, outs = compat.pack(...), {}, {}, {}
    for position = 1, arguments.n do
        local value, element = arguments[position], elements[position]
        local ok, buffer = true, nil
        if element then
            ok, buffer = pcall(as_buffer, value, element)
        end
        if not ok then
            local cause = buffer:match(type(value) == "table" and "buffer(.*)" or "element 1(.*)")
            return false, ("%s: argument %d%s"):format(name, position, cause or ": " .. buffer)
        elseif buffer and #buffer == 0 then
            arguments[position] = nil
        elseif buffer then
            local rival = longest[end_of(buffer)]
            buffers[position] = buffer
            longest[end_of(buffer)] = rival and #rival > #buffer and rival or buffer
            outs[#outs + 1] = is_out(value) and { buffer, single = value == ffi.out } or nil
        end
    end

    local function free(blocks)
        for _, block in pairs(blocks) do
            library.CudaFree(block)
        end
    end
    return compat.using(free, {}, call_staged, library, name, arguments, buffers, longest, outs)
end

return staging
