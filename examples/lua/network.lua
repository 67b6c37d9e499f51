-- Trains a small network to tell three spiral arms apart, with hand-written gradients and Adam. It
-- checks the gradients against finite differences, and the accuracy on points that it has not seen.
--   lua5.4 network.lua [points [steps]]

local cv = require "cudavec"

local points, steps = tonumber(arg[1] or 8192) or 0, tonumber(arg[2] or 500) or 0
assert(points % 1 == 0 and steps % 1 == 0 and points > 0 and steps > 0,
    "usage: network.lua [points [steps]]")
local widths = { 2, 64, 64, 3 }

---@param count integer
---@return cv.Array inputs, cv.Array labels
local function spirals(count)
    local labels = cv.randint(1, 4, count)
    local radius = 0.1 + 0.9 * cv.rand(count, "float32")
    local angle = 2 * math.pi / 3 * labels:float() + 7 * radius + 0.25 * radius:randn_like()
    return cv.eval(2 * cv.stack({ radius * angle:cos(), radius * angle:sin() }, 2), labels)
end

---The parameters are the weights and the bias of each layer in turn. A hidden layer's values are
---large, so they are closed as soon as they have served, here and in backward().
---@param parameters cv.Array[]
---@param inputs cv.Array
---@param kept? cv.Array[] Takes the hidden layers' values, which then stay open.
---@return cv.Array log_probabilities
local function forward(parameters, inputs, kept)
    local values = inputs:matmul(parameters[1]) + parameters[2]
    for i = 3, #parameters, 2 do
        local sums = values
        local hidden = sums:tanh()
        values = hidden:matmul(parameters[i]) + parameters[i + 1]
        if kept then
            kept[i] = hidden
        else
            hidden:close()
        end
        sums:close()
    end
    return values - values:logsumexp(2, { keepdim = true })
end

---The mean cross-entropy.
---@param parameters cv.Array[]
---@param inputs cv.Array
---@param targets cv.Array
---@return number
local function loss(parameters, inputs, targets)
    return -(forward(parameters, inputs) * targets):sum():item() / #inputs
end

---@param parameters cv.Array[]
---@param inputs cv.Array
---@param targets cv.Array
---@return cv.Array[]
local function backward(parameters, inputs, targets)
    local gradients, kept = {}, {}
    local next_delta = (forward(parameters, inputs, kept):exp() - targets) / #inputs
    for i = #parameters - 1, 1, -2 do
        local hidden, delta = kept[i], next_delta
        gradients[i], gradients[i + 1] = (hidden or inputs):t():matmul(delta), delta:sum(1)
        next_delta = hidden and delta:matmul(parameters[i]:t()) * (1 - hidden ^ 2)
        delta:close()
        if hidden then
            hidden:close()
        end
    end
    return gradients
end

---The loss's slope along the gradient should be its squared length. Gives the relative error.
---@param parameters cv.Array[]
---@param inputs cv.Array
---@param targets cv.Array
---@return number
local function gradient_error(parameters, inputs, targets)
    local ahead, behind, slope, h = {}, {}, 0, 1e-3
    for i, gradient in ipairs(backward(parameters, inputs, targets)) do
        ahead[i], behind[i] = parameters[i] + h * gradient, parameters[i] - h * gradient
        slope = slope + (gradient ^ 2):sum():item()
    end
    local measured = (loss(ahead, inputs, targets) - loss(behind, inputs, targets)) / (2 * h)
    return math.abs(measured / slope - 1)
end

cv.manual_seed(1)
local inputs, labels = spirals(points)
local targets = labels:one_hot(3, "float32"):eval()
local parameters, means, squares = {}, {}, {}
for layer = 1, #widths - 1 do
    local from, to = widths[layer], widths[layer + 1]
    table.insert(parameters, cv.randn({ from, to }, "float32") / math.sqrt(from))
    table.insert(parameters, cv.zeros(to, "float32"))
end
for i, parameter in ipairs(parameters) do
    means[i], squares[i] = parameter:zeros_like(), parameter:zeros_like()
end

local mismatch = gradient_error(parameters, inputs, targets)
print(("Gradients differ from finite differences by %.1e"):format(mismatch))
assert(mismatch < 1e-2, "the gradients are wrong")

local start = cv.clock()
for step = 1, steps do
    local rate = 0.02 * math.sqrt(1 - 0.999 ^ step) / (1 - 0.9 ^ step)
    for i, gradient in ipairs(backward(parameters, inputs, targets)) do
        means[i]:add_(0.1 * (gradient - means[i]))
        squares[i]:add_(0.001 * (gradient ^ 2 - squares[i]))
        parameters[i]:sub_(rate * means[i] / (squares[i]:sqrt() + 1e-8))
    end
    if step % math.ceil(steps / 5) == 0 then
        print(("step %4d  loss %.4f"):format(step, loss(parameters, inputs, targets)))
    end
end

local new_inputs, new_labels = spirals(2000)
local accuracy = forward(parameters, new_inputs):argmax(2):eq(new_labels):mean():item()
print(("%d steps on %s: %.2f s"):format(steps, cv.device_name(), cv.clock() - start))
print(("Accuracy on new points: %.1f%%"):format(100 * accuracy))
assert(accuracy > 0.95, "the network has not learnt the spirals")
