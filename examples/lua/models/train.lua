-- Trains a small transformer on the bytes of a text file, and then lets it write. It keeps a
-- checkpoint in the folder, and goes on from one that it finds there.
-- Usage: train.lua TEXT FOLDER [steps [width]]

package.path = (arg[0]:match "^.*[/\\]" or "") .. "?.lua;" .. package.path
local cv = require "cudavec"
local transformer = require "transformer"

local steps, width = tonumber(arg[3] or 2000), tonumber(arg[4] or 128)
assert(arg[2] and steps and steps % 1 == 0 and width and width % 32 == 0 and width > 0,
    "usage: train.lua TEXT FOLDER [steps [width, a multiple of 32]]")
local BATCH, CONTEXT, HEADS, RATE, WARM_UP = 16, 64, width / 32, 3e-3, 20
local checkpoint = arg[2] .. "/checkpoint.safetensors"

local file = assert(io.open(arg[1], "rb"))
local text = assert(file:read "*a")
file:close()
assert(#text > CONTEXT, ("%s must have more than %d bytes"):format(arg[1], CONTEXT))
local bytes = cv.frombytes(text, #text, "uint8")

cv.set_default_dtype "float32"
local weights = transformer.new { tokens = 256, context = CONTEXT, width = width, layers = 2 }
local optimizer = cv.optim.adamw(weights, { betas = { 0.9, 0.95 }, max_grad_norm = 1 })
local state = cv.named_arrays { model = weights, optimizer = optimizer.state }

local function save()
    local _, counter = cv.get_rng_state()
    cv.save_safetensors(checkpoint, state, { counter = ("%.0f"):format(counter) })
end

local found = io.open(checkpoint, "rb")
if found then
    found:close()
    local saved, notes = cv.load_safetensors(checkpoint)
    for name, x in pairs(state) do
        assert(saved[name] and saved[name]:numel() == x:numel(),
            checkpoint .. " is of another model")
        x:copy_(saved[name])
    end
    cv.set_rng_state(0, tonumber(notes.counter) or 0)
else
    save() -- so that a folder which cannot be written fails now
end

local gradient = cv.value_and_grad(function(w, windows)
    local positions = cv.arange(1, CONTEXT + 1, "int64")
    local hidden = transformer.hidden(w, HEADS, windows:narrow(2, 1, CONTEXT), positions)
    local logits = hidden:linear(w["wte.weight"]):flatten(1, 2)
    return logits:cross_entropy(windows:narrow(2, 2, CONTEXT):flatten())
end)

local step = cv.compile(function()
    local starts = cv.randint(1, #text - CONTEXT + 1, { BATCH, 1 })
    local windows = bytes[starts + cv.arange(CONTEXT + 1, "int64")]:long() + 1
    local loss, gradients = gradient(weights, windows)
    optimizer:step(gradients)
    return loss
end)

local first, start = optimizer.steps:item() + 1, cv.clock()
for number = first, steps do
    optimizer.lr:fill_(RATE * math.min(number / WARM_UP, math.sqrt(WARM_UP / number)))
    local loss = step()
    if number % 10 == 0 or number == steps then
        io.stderr:write(("\rstep %d of %d: loss %.4f, %.1f steps a second "):format(number, steps,
            loss:item(), (number - first + 1) / (cv.clock() - start)))
    end
    if number % 200 == 0 or number == steps then
        save()
    end
end
io.stderr:write "\n"

io.write(text:sub(1, 4))
transformer.generate(weights, HEADS, (bytes:narrow(1, 1, 4):long() + 1):totable(), CONTEXT - 4, 0.5,
    function(id) io.write(string.char(id - 1)) end)
print()
