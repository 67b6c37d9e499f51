-- cudavec's side of models.py: lua5.4 models.lua ROW save|first|time FILE [small]
-- `save` leaves its weights, its inputs and the start of its third result for the peer, and prints
-- its device. `first` prints the seconds of its first call, and `time` its milliseconds a call and
-- its peak bytes.

local here = arg[0]:match "^.*[/\\]" or ""
package.path = here .. "?.lua;" .. here .. "../examples/lua/models/?.lua;" .. package.path
local cv = require "cudavec"
local batch, residual, transformer = require "batch", require "residual", require "transformer"

local row, job, path, small = arg[1], arg[2], arg[3], arg[4] ~= nil
local GPT = small and { tokens = 128, context = 32, width = 128, layers = 2 }
    or { tokens = 50304, context = 1024, width = 768, layers = 12 }
local HEADS, TEXTS, PICTURES = GPT.width // 64, small and 2 or 8, small and 8 or 64
local CHANNELS, SIDE = small and 8 or 64, small and 64 or 224
local saved = {}

---Evaluates the arrays, and lists them to be saved.
---@param prefix string
---@param arrays cv.Tensors
---@return cv.Tensors
local function shared(prefix, arrays)
    for name, x in pairs(arrays) do
        saved[prefix .. name] = x:eval()
    end
    return arrays
end

---@param dtype cv.Dtype
---@return cv.Tensors
local function gpt(dtype)
    cv.set_default_dtype(dtype)
    return shared("w.", transformer.new(GPT))
end

---@param dtype cv.Dtype
---@return cv.Tensors weights, cv.Tensors running, cv.Array pictures
local function resnet(dtype)
    cv.set_default_dtype(dtype)
    local w, running = {}, {}
    local function unit(convolution, norm, inputs, outputs, side)
        local weight = cv.randn { outputs, inputs, side, side }
        w[convolution .. ".weight"] = (weight / (side * inputs ^ 0.5)):channels_last()
        w[norm .. ".weight"], w[norm .. ".bias"] = cv.ones(outputs), cv.zeros(outputs)
        running[norm .. ".running_mean"] = cv.zeros(outputs)
        running[norm .. ".running_var"] = cv.ones(outputs)
    end
    local width = CHANNELS
    unit("conv1", "bn1", 3, width, 7)
    for layer = 1, 4 do
        for block = 0, 1 do
            local name, wider = ("layer%d.%d."):format(layer, block), CHANNELS << layer - 1
            if wider > width then
                unit(name .. "downsample.0", name .. "downsample.1", width, wider, 1)
            end
            unit(name .. "conv1", name .. "bn1", width, wider, 3)
            unit(name .. "conv2", name .. "bn2", wider, wider, 3)
            width = wider
        end
    end
    w["fc.weight"], w["fc.bias"] = cv.randn { 1000, width } / width ^ 0.5, cv.zeros(1000)
    local pictures = shared("", { x = cv.randn { PICTURES, 3, SIDE, SIDE }:channels_last() }).x
    return shared("w.", w), shared("", running), pictures
end

---@param name string
---@param count integer
---@param shape integer[]
---@return cv.Array labels From 1.
local function labels(name, count, shape)
    return shared("", { [name] = cv.randint(1, count + 1, shape) })[name]
end

---@param w cv.Tensors
---@param ids cv.Array
---@return cv.Array
local function logits(w, ids)
    local positions = cv.arange(1, ids:shape(2) + 1)
    return transformer.hidden(w, HEADS, ids, positions):linear(w["wte.weight"])
end

---@param w cv.Tensors
---@param scores fun(w: cv.Tensors): cv.Array
---@param wanted cv.Array
---@return fun(): cv.Array
local function training(w, scores, wanted)
    local optimizer = cv.optim.adamw(w)
    local both = cv.value_and_grad(function(p)
        return scores(p):flatten(1, -2):cross_entropy(wanted:flatten())
    end)
    return function()
        local loss, gradients = both(w)
        optimizer:step(gradients)
        return loss
    end
end

---@type table<string, fun(): fun(): cv.Array>
local steps = {}

function steps.M1()
    local w, room = gpt "float16", GPT.context // 2
    local cache = transformer.cache(w, HEADS, room)
    for _, x in pairs(shared("", cv.named_arrays(cache))) do
        x:copy_(x:randn_like())
    end
    local id, position = labels("x", GPT.tokens, { 1, 1 }), cv.array({ room }, "int64")
    return function()
        local scores = transformer.hidden(w, HEADS, id, position, cache):linear(w["wte.weight"])
        return scores, scores:argmax(3)
    end
end

function steps.M2()
    local w, ids = gpt "bfloat16", labels("x", GPT.tokens, { TEXTS, GPT.context })
    return function() return logits(w, ids) end
end

function steps.M3()
    local w, ids = gpt "bfloat16", labels("x", GPT.tokens, { TEXTS, GPT.context })
    return training(w, function(p) return logits(p, ids) end, labels("y", GPT.tokens, ids:shape()))
end

function steps.M4()
    local w, running, x = resnet "float16"
    return function() return residual.scores(w, running, x, false) end
end

function steps.M5()
    local w, running, x = resnet "bfloat16"
    local function scores(p) return residual.scores(p, running, x, true) end
    return training(w, scores, labels("y", 1000, { PICTURES }))
end

function steps.M6()
    cv.set_default_dtype "float32"
    local w, widths = {}, { 784, 256, 256, 10 }
    for i = 1, 3 do
        w[i .. ".weight"] = cv.randn { widths[i + 1], widths[i] } / widths[i] ^ 0.5
        w[i .. ".bias"] = cv.zeros(widths[i + 1])
    end
    local x = shared("", { x = cv.randn { 128, 784 } }).x
    return training(shared("w.", w), function(p)
        local values = x
        for i = 1, 3 do
            values = values:linear(p[i .. ".weight"], p[i .. ".bias"], i < 3 and "relu" or "none")
        end
        return values
    end, labels("y", 10, { 128 }))
end

local step = cv.compile(assert(steps[row], "there is no such row")())

if job == "save" then
    cv.save_safetensors(path, saved)
    batch(step, 2)
    local third = step():flatten()
    cv.save(path .. ".npy", third:narrow(1, 1, math.min(#third, 1 << 16)):float())
    print(cv.default_device())
elseif job == "first" then
    print(batch(step, 1))
else
    local calls, times = small and 1 or 10, {}
    batch(step, calls)
    collectgarbage()
    cv.reset_memory_peak()
    for i = 1, 7 do
        times[i] = batch(step, calls)
    end
    table.sort(times)
    print(1000 * times[4], cv.memory_peak())
end
