-- Arrays in files.

local binding = require "cudavec.binding"
local C, default, optional = binding.C, binding.default, binding.optional

---@class cudavec
local cv = binding.cv

---The strings in one of the library's lists of texts, which this closes.
---@param list cv.Array
---@return string[]
local function texts(list)
    local bytes, found, start = list:tobytes(), {}, 1
    list:close()
    while start <= #bytes do
        local stop = bytes:find("\0", start, true)
        found[#found + 1] = bytes:sub(start, stop - 1)
        start = stop + 1
    end
    return found
end

---The keys and the values of a table whose keys are strings.
---@param value any
---@param name string
---@return string[], any[]
local function entries(value, name)
    if type(value) ~= "table" then
        binding.expected(value, name, "a table")
    end
    local keys, values = {}, {}
    for key, entry in pairs(value) do
        if type(key) ~= "string" then
            binding.expected(key, "each key of " .. name, "a string")
        end
        keys[#keys + 1], values[#keys + 1] = key, entry
    end
    return keys, values
end

---Writes a NumPy .npy file.
---@param path string
---@param x cv.Array
function cv.save(path, x)
    C.save(path, x)
end

---Reads a NumPy .npy file.
---@type fun(path: string, device?: cv.Device): cv.Array
function cv.load(path, ...)
    return C.load(path, optional("device", ...))
end

-- Safetensors -------------------------------------------------------------------------------------

---@alias cv.Tensors table<string, cv.Array>
---@alias cv.Metadata table<string, string>

---The sorted names of a safetensors file's tensors, and its metadata.
---@param path string
---@return string[], cv.Metadata
function cv.list_safetensors(path)
    local names, listed = C.list_safetensors(path)
    local flat, metadata = texts(listed), {}
    for i = 1, #flat, 2 do
        metadata[flat[i]] = flat[i + 1]
    end
    return texts(names), metadata
end

---A safetensors file's tensors by name, or just those of `names`, and its metadata.
---@type fun(path: string, device?: cv.Device|table, names?: string[]): cv.Tensors, cv.Metadata
function cv.load_safetensors(path, ...)
    local device, names = optional("device names", ...)
    local all, metadata = cv.list_safetensors(path)
    names = binding.list(default(names, all), "names")
    local tensors = {}
    for i, x in ipairs(C.load_safetensors(path, names, device)) do
        tensors[names[i]] = x
    end
    return tensors, metadata
end

---Writes arrays by name as a safetensors file. A failure leaves an older file whole.
---@param path string
---@param tensors table<string, cv.Operand>
---@param metadata? cv.Metadata
---@param ... nil
function cv.save_safetensors(path, tensors, metadata, ...)
    binding.nothing_more(...)
    local names, arrays = entries(tensors, "tensors")
    for i, x in ipairs(arrays) do
        if not cv.is_array(x) and type(x) ~= "number" and type(x) ~= "boolean" then
            binding.expected(x, ("tensors[%q]"):format(names[i]), "an array or a number")
        end
    end
    local flat, keys, values = {}, entries(default(metadata, {}), "metadata")
    for i, key in ipairs(keys) do
        if type(values[i]) ~= "string" then
            binding.expected(values[i], ("metadata[%q]"):format(key), "a string")
        end
        flat[2 * i - 1], flat[2 * i] = key, values[i]
    end
    C.save_safetensors(path, arrays, names, flat)
end

-- CSV ---------------------------------------------------------------------------------------------

---@class cv.LoadCsvOptions
---@field dtype? cv.Dtype
---@field device? cv.Device
---@field separator? string
---@field decimal? string
---@field header? boolean Whether the table starts with names.
---@field skip? integer How many lines to pass over first.

---The matrix in a CSV file, and its columns' names: none if it has no header.
---@type fun(path: string, options?: cv.LoadCsvOptions): cv.Array, string[]
function cv.load_csv(path, ...)
    local dtype, device, separator, decimal, header, skip =
        optional("dtype device separator decimal header skip", ...)
    if header ~= nil and type(header) ~= "boolean" then
        binding.expected(header, "header", "a boolean")
    end
    local x, names = C.load_csv(path, dtype, device, default(separator, ""), default(decimal, ""),
        header == nil and "auto" or header and "present" or "absent", default(skip, 0))
    return x, texts(names)
end

---Writes a matrix, or a vector as one column. A failure leaves an older file whole.
---@type fun(path: string, x: cv.Array, names?: table, separator?: string, decimal?: string)
function cv.save_csv(path, x, ...)
    local names, separator, decimal = optional("names separator decimal", ...)
    names = binding.list(default(names, {}), "names")
    C.save_csv(path, x, names, default(separator, ""), default(decimal, ""))
end

-- Pictures ----------------------------------------------------------------------------------------

---@class cv.SaveImageOptions
---@field colormap? "gray"|"heat"|"diverging"
---@field low? cv.Operand The value for black, or for the colour map's start.
---@field high? cv.Operand
---@field quality? integer A JPEG's, from 1 to 100.

---Writes a PNG or JPEG file, by the path's ending.
---@type fun(path: string, x: cv.Array, options?: cv.SaveImageOptions)
function cv.save_image(path, x, ...)
    local colormap, low, high, quality = optional("colormap low high quality", ...)
    C.save_image(path, x, colormap, low, high, default(quality, 90))
end
