-- Gradients, layers and optimisers from Lua.
local cv = require "cudavec"
local check = require "lua.check"
local case, same, raises = check.case, check.same, check.raises

case("a gradient has its argument's form, and further results pass through", function()
    local parameters = { { w = cv.array { 1, 2 } }, scale = 2, unused = cv.ones(1) }
    local value, found, more, nothing, last = cv.value_and_grad(function(p, x)
        return p.scale * (p[1].w ^ 2 * x):sum(), "more", nil, 3
    end)(parameters, cv.array { 5, 7 })
    same({ value, found[1].w, found.unused, more, last }, { 66, { 20, 56 }, { 0 }, "more", 3 })
    assert(found.scale == nil and nothing == nil)
    same(cv.grad(cv.grad(function(x) return x ^ 3 end))(2), 12)
    same(cv.named_arrays(found)["1.w"], { 20, 56 })
end)

case("vjp", function()
    local y, pull, more = cv.vjp(function(x, k) return { x * k, last = x:sum() }, k end,
        cv.ones(2), 3)
    same({ y[1], y.last, more }, { { 3, 3 }, 2, 3 })
    same(pull { cv.array { 1, 2 }, last = 10 }, { 13, 16 })
    same(pull { 0, last = 1 }, { 1, 1 })
    raises("the weights at last must be an array", function() pull { 1 } end)
end)

case("in-place forms, and positions from 1", function()
    same(cv.grad(function(x)
        local y = x:clone():mul_(x)
        y[1] = 0
        return y[cv.array({ 1, 2, 2 }, "int64")]:sum() + x:sort(1, true):narrow(1, 1, 1):sum()
    end)(cv.array { 5, 3 }), { 1, 12 })
    local labels = cv.array({ 2 }, "int64")
    same(cv.grad(cv.cross_entropy)(cv.zeros { 1, 2 }, labels), { { 0.5, -0.5 } })
    same(cv.embedding(labels, cv.array { { 1 }, { 7 } }), { { 7 } })
    same(cv.multinomial(cv.array { 0, 0, 3 }, 2, true), { 3, 3 })
    raises("label 0 is out of range", function() cv.zeros { 1, 2 }:cross_entropy(labels - 2) end)
end)

case("custom rules", function()
    local scaled = cv.custom_gradient(function(k, t) return t.x * k, "more" end,
        function(g, y, k, t) return nil, { x = g * (y + k + t.x) } end)
    same({ cv.grad(function(x) return scaled(2, { x = x }) end)(3) }, { 11, "more" })
    same(cv.grad(cv.grad(function(x) return (scaled(2, { x = x })) end))(3), 12)
end)

case("an error comes back as it is, and the library works afterwards", function()
    local own, x = {}, cv.ones(2)
    local function fails() error(own) end
    assert(select(2, pcall(cv.grad(fails), x)) == own)
    assert(select(2, pcall(cv.grad(cv.custom_gradient(cv.sum, fails)), x)) == own)
    assert(not pcall(coroutine.wrap(function() cv.grad(coroutine.yield)(x) end)))
    raises("the first result of f must be an array, not 1", function()
        cv.grad(function(it) return math.floor(it[1]) end)(x)
    end)
    raises("a write to an argument", function() cv.grad(cv.exp_)(x) end)
    same(cv.grad(cv.sum)(x:add_(1)), { 1, 1 })
end)

case("the default type serves creation, and not promotion", function()
    cv.set_default_dtype "float32"
    local made = { cv.zeros(1), cv.rand(1), cv.array { 1 }, cv.full(1, 0.5), cv.linspace(0, 1, 2) }
    local quotient = cv.ones(1, "int32") / 2
    cv.set_default_dtype "float64"
    for _, x in ipairs(made) do
        same(x:dtype(), "float32")
    end
    same(quotient:dtype(), "float64")
    raises("real float", function() cv.set_default_dtype "int8" end)
end)

case("layers with words for options", function()
    local x = cv.ones { 1, 1, 3 }
    same(x:conv1d(cv.ones { 1, 1, 2 }, { padding = "same" }), { { { 2, 2, 1 } } })
    same(x:interpolate { scale_factor = 2, mode = "linear" }:view(-1), { 1, 1, 1, 1, 1, 1 })
    same(cv.einsum("abc,abc->", x, x), 3)
    raises("use reshape", function() cv.ones { 2, 3 }:t():view(6) end)
end)

for name, wrap in pairs { plain = function(f) return f end, compiled = cv.compile } do
    case("a small network trains, " .. name, function()
        cv.manual_seed(1)
        local x = cv.randn { 8, 2 }:eval() -- so few that the emulator needs no cuBLAS
        local labels = (x:column(1) * x:column(2)):gt(0):long() + 1
        local p = { w = cv.randn { 8, 2 }, b = cv.zeros(8), v = cv.randn { 2, 8 } / 4 }
        local optimizer = cv.optim.adamw(p, { lr = 0.1, max_grad_norm = 1 })
        local gradient = cv.value_and_grad(function(q)
            return x:linear(q.w, q.b, "tanh"):linear(q.v):cross_entropy(labels)
        end)
        local step = wrap(function()
            local loss, gradients = gradient(p)
            optimizer:step(gradients)
            return loss
        end)
        local first, last = step():item(), nil
        for _ = 1, 60 do
            last = step()
        end
        assert(last:item() < first / 4, last:item())
        same(optimizer.steps, 61)
    end)
end

check.finish()
