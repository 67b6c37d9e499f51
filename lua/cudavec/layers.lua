-- The layers whose arguments need more than the generated functions give, and optimisers.

local binding = require "cudavec.binding"
local tree = require "cudavec.tree"
local Array, C, default, optional = binding.Array, binding.C, binding.default, binding.optional

---@class cudavec
local cv = binding.cv

local PADDINGS = { valid = 0, same = -65536 }

---@class cv.ConvOptions
---@field bias? cv.Array
---@field stride? cv.Shape
---@field padding? cv.Shape|"same"|"valid"
---@field dilation? cv.Shape
---@field groups? integer

---@param name string
---@return fun(x: cv.Array, weight: cv.Array, bias?: cv.Array|cv.ConvOptions, ...: any): cv.Array
local function convolution(name)
    return function(x, weight, ...)
        local bias, stride, padding, dilation, groups =
            optional("bias stride padding dilation groups", ...)
        padding = PADDINGS[padding] or default(padding, 0)
        return C[name](x, weight, bias, default(stride, 1), padding, default(dilation, 1),
            default(groups, 1))
    end
end
Array.conv1d = convolution "conv1d"
Array.conv2d = convolution "conv2d"
Array.conv3d = convolution "conv3d"

---Einstein's summation, as in `cv.einsum("ij,jk->ik", a, b)`.
---@param equation string
---@param ... cv.Array|cv.Array[]
---@return cv.Array
function cv.einsum(equation, ...)
    binding.nothing_more(select(2, binding.spread(...)))
    return C.einsum(equation, (binding.spread(...)))
end

---As `reshape`, but an error where that would copy.
---@type fun(x: cv.Array, ...: cv.Shape): cv.Array
function Array.view(x, ...)
    binding.nothing_more(select(2, binding.spread(...)))
    return C.view(x, (binding.spread(...)))
end

-- Optimisers --------------------------------------------------------------------------------------

---@class cv.Optimizer
---@field lr cv.Array The rate, 0-d. Write to it to follow a schedule.
---@field steps cv.Array How many steps it has taken, 0-d.
---@field state table All its arrays, to save and restore.
---@field step fun(self: cv.Optimizer, gradients: any) Changes the parameters in place.

cv.optim = {}

---@param parameters any
---@param lr number
---@param kinds string[] What it keeps for each parameter.
---@param step fun(self: cv.Optimizer, lists: cv.Array[][], gradients: cv.Array[])
---@return cv.Optimizer
local function optimizer(parameters, lr, kinds, step)
    local arrays = tree.arrays(parameters)
    if #arrays == 0 then
        binding.expected(parameters, "parameters", "an array, or a table that holds arrays")
    end
    local form, device = tree.replace(parameters, arrays, true), arrays[1]:device()
    local self = {
        lr = cv.full({}, lr, "float64", device):eval(),
        steps = cv.zeros({}, "int64", device):eval(),
    }
    local lists = { arrays }
    self.state = { lr = self.lr, steps = self.steps }
    for k, kind in ipairs(kinds) do
        local zeros = {}
        for i, x in ipairs(arrays) do
            zeros[i] = x:zeros_like(x:dtype() == "float64" and "float64" or "float32"):eval()
        end
        lists[k + 1], self.state[kind] = zeros, tree.replace(form, zeros)
    end
    function self.step(given, gradients)
        if given ~= self then
            binding.fail "call it as optimizer:step(gradients)"
        end
        step(self, lists, tree.along(form, gradients, "the gradient"))
    end
    return self
end

---Stochastic gradient descent. The options are lr, momentum, weight_decay, nesterov, max_grad_norm.
---@type fun(parameters: any, options?: table|number, ...: any): cv.Optimizer
function cv.optim.sgd(parameters, ...)
    local lr, momentum, decay, nesterov, limit =
        optional("lr momentum weight_decay nesterov max_grad_norm", ...)
    momentum = default(momentum, 0)
    local kinds = momentum ~= 0 and { "velocities" } or {}
    return optimizer(parameters, default(lr, 1e-3), kinds, function(self, lists, gradients)
        C.sgd_step(lists[1], lists[2] or lists[1], gradients, self.steps, self.lr, momentum,
            default(decay, 0), nesterov, default(limit, 0))
    end)
end

---Adam with decoupled weight decay. The options are lr, betas, eps, weight_decay, max_grad_norm.
---@type fun(parameters: any, options?: table|number, ...: any): cv.Optimizer
function cv.optim.adamw(parameters, ...)
    local lr, betas, eps, decay, limit = optional("lr betas eps weight_decay max_grad_norm", ...)
    betas = binding.list(default(betas, { 0.9, 0.999 }), "betas")
    local kinds = { "means", "squares" }
    return optimizer(parameters, default(lr, 1e-3), kinds, function(self, lists, gradients)
        C.adamw_step(lists[1], lists[2], lists[3], gradients, self.steps, self.lr, betas[1],
            betas[2], default(eps, 1e-8), default(decay, 0.01), default(limit, 0))
    end)
end
