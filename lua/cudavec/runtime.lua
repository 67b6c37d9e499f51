-- Devices, memory and counters.

local binding = require "cudavec.binding"
local core = require "cudavec.core"
local C, optional = binding.C, binding.optional

---@class cudavec
local cv = binding.cv

---Seconds on a monotonic wall clock.
---@type fun(): number
cv.clock = core.clock

---@return string
function cv.version()
    return C.version()
end

---@return integer
function cv.gpu_count()
    return C.gpu_count()
end

---@return cv.Device
function cv.default_device()
    return C.default_device()
end

---@param device cv.Device
function cv.set_default_device(device)
    C.set_default_device(device or binding.expected(device, "device", "a string"))
end

---Why the first default device is the CPU, or "".
---@return string
function cv.cpu_reason()
    return C.cpu_reason()
end

---@type fun(device?: cv.Device): string
function cv.device_name(...)
    return C.device_name(optional("device", ...))
end

---@class cv.Properties
---@field name string
---@field total_memory integer
---@field free_memory integer
---@field processors integer
---@field compute_capability integer 90 for sm_90; 0 on the CPU.

---@type fun(device?: cv.Device): cv.Properties
function cv.device_properties(...)
    local device = optional("device", ...)
    local properties = { name = C.device_name(device) }
    for _, name in ipairs { "total_memory", "free_memory", "processors", "compute_capability" } do
        properties[name] = C.device_property(device, name)
    end
    return properties
end

---Opens a library such as "cublas", and gives its file.
---@param name string
---@return string
function cv.dependency_path(name)
    return C.dependency_path(name)
end

---@return string
function cv.cache_directory()
    return C.cache_directory()
end

---Waits for queued work. It does not evaluate pending arrays.
---@type fun(device?: cv.Device)
function cv.sync(...)
    C.sync(optional("device", ...))
end

---Later work waits for what a cudaStream_t holds now.
---@type fun(stream: lightuserdata|integer, device?: cv.Device)
function cv.stream_wait(stream, ...)
    C.stream_wait(optional("device", ...), stream)
end

---Later work on a cudaStream_t waits for what is queued now.
---@type fun(stream: lightuserdata|integer, device?: cv.Device)
function cv.stream_signal(stream, ...)
    C.stream_signal(optional("device", ...), stream)
end

---@type fun(device?: cv.Device): integer
function cv.memory_in_use(...)
    return C.memory_in_use(optional("device", ...))
end

---@type fun(device?: cv.Device): integer
function cv.memory_peak(...)
    return C.memory_peak(optional("device", ...))
end

---@type fun(device?: cv.Device)
function cv.reset_memory_peak(...)
    C.reset_memory_peak(optional("device", ...))
end

---@type fun(device?: cv.Device): integer
function cv.memory_limit(...)
    return C.memory_limit(optional("device", ...))
end

---0 restores the default, the device's total memory.
---@type fun(bytes: integer, device?: cv.Device)
function cv.set_memory_limit(bytes, ...)
    C.set_memory_limit(optional("device", ...), bytes)
end

---Collects, then gives spare memory back to the driver or the system.
---@type fun(device?: cv.Device)
function cv.trim_memory(...)
    collectgarbage()
    C.trim_memory(optional("device", ...))
end

---Calls `f`, and then releases the arrays that it made, but for those that it returns, alone or in
---tables. `f` cannot yield.
---@type fun(f: function, ...: any): ...
cv.scope = core.scope

local ALL_SCOPES = 0

---Lets an array outlive every scope.
---@param x cv.Array
---@return cv.Array x
function cv.keep(x)
    C.scope_keep(ALL_SCOPES, { core.is_array(x) and x or binding.expected(x, "x", "an array") })
    return x
end

---@return boolean
function cv.fusion_enabled()
    return C.fusion_enabled()
end

---@param enabled boolean
function cv.set_fusion(enabled)
    C.set_fusion(enabled == nil and binding.expected(enabled, "enabled", "a boolean") or enabled)
end

---@return boolean
function cv.tf32_enabled()
    return C.tf32_enabled()
end

---Lets float32 products and convolutions round their factors to 11 bits, for tensor cores.
---@param enabled boolean
function cv.set_tf32(enabled)
    C.set_tf32(enabled == nil and binding.expected(enabled, "enabled", "a boolean") or enabled)
end

local counters = { "launches", "copies", "compiles", "kernels", "allocations", "bytes_written" }

---Totals since the library was loaded.
---@return table<"launches"|"copies"|"compiles"|"kernels"|"allocations"|"bytes_written", integer>
function cv.counters()
    local totals = {}
    for _, name in ipairs(counters) do
        totals[name] = C.read_counter(name)
    end
    return totals
end

---Gives back threads, kernels and spare memory. Arrays stay valid.
function cv.shutdown()
    C.shutdown()
end

---What creation gives where no type is asked for.
---@type fun(): cv.Dtype
cv.default_dtype = binding.plain "default_dtype"

---@param dtype cv.Dtype A real float type.
function cv.set_default_dtype(dtype)
    C.set_default_dtype(binding.dtype(dtype))
end

---The random stream's seed and its next counter.
---@type fun(): integer, integer
cv.get_rng_state = binding.plain "get_rng_state"

---@type fun(seed: integer, counter: integer)
cv.set_rng_state = binding.plain "set_rng_state"
