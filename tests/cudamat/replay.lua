-- Runs the calls that test_loader.py writes to its input. For each it prints the return value and
-- the bytes of each array, in hexadecimal.
local ffi = require "cudavec.ffi"
local library = ffi.open(os.getenv("CUDAVEC_LIBRARY"))
local TO_DEVICE, TO_HOST = 1, 2
local readers = {}

local function decoded(text)
    return (text:gsub("..", function(pair) return string.char(tonumber(pair, 16)) end))
end

local function encoded(buffer)
    local bytes = ffi.string(buffer, ffi.sizeof(buffer))
    return (bytes:gsub(".", function(byte) return ("%02x"):format(byte:byte()) end))
end

local function host(kind, text)
    local buffer = ffi.buffer(kind, decoded(text))
    readers[#readers + 1] = function() return encoded(buffer) end
    return buffer
end

local function device(text)
    local buffer = ffi.buffer("float", decoded(text))
    local block = library.CudaMalloc(ffi.sizeof(buffer))
    library.CudaMemcpy(block, buffer, ffi.sizeof(buffer), TO_DEVICE)
    readers[#readers + 1] = function()
        library.CudaMemcpy(buffer, block, ffi.sizeof(buffer), TO_HOST)
        library.CudaFree(block)
        return encoded(buffer)
    end
    return block
end

local function report(returned)
    local fields = {tostring(returned)}
    for i, read in ipairs(readers) do
        fields[i + 1] = read()
    end
    readers = {}
    print(table.concat(fields, "\t"))
end

local names = {library = library, host = host, device = device, report = report}
assert(load(io.read("a"), "=calls", "t", names))()
