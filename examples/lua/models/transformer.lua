-- GPT-2's network. Its weights are a flat table, with the names that the published files have.

local cv = require "cudavec"

local transformer = {}

---@class Cache The keys and values of the tokens so far, each (batch, heads, room, width).
---@field keys cv.Array[]
---@field values cv.Array[]

---@param w cv.Tensors
---@return integer
local function layer_count(w)
    local count = 0
    while w["h." .. count .. ".ln_1.weight"] do
        count = count + 1
    end
    return count
end

---@param size {tokens: integer, context: integer, width: integer, layers: integer}
---@return cv.Tensors
function transformer.new(size)
    local w, width = {}, size.width
    local function dense(name, inputs, outputs, scale)
        w[name .. ".weight"] = scale * cv.randn { inputs, outputs }
        w[name .. ".bias"] = cv.zeros(outputs)
    end
    local function norm(name)
        w[name .. ".weight"], w[name .. ".bias"] = cv.ones(width), cv.zeros(width)
    end
    w["wte.weight"] = 0.02 * cv.randn { size.tokens, width }
    w["wpe.weight"] = 0.02 * cv.randn { size.context, width }
    for i = 0, size.layers - 1 do
        local block, residual = "h." .. i .. ".", 0.02 / math.sqrt(2 * size.layers)
        norm(block .. "ln_1")
        dense(block .. "attn.c_attn", width, 3 * width, 0.02)
        dense(block .. "attn.c_proj", width, width, residual)
        norm(block .. "ln_2")
        dense(block .. "mlp.c_fc", width, 4 * width, 0.02)
        dense(block .. "mlp.c_proj", 4 * width, width, residual)
    end
    norm "ln_f"
    return w
end

---For one text of up to `room` tokens.
---@param w cv.Tensors
---@param heads integer
---@param room integer
---@return Cache
function transformer.cache(w, heads, room)
    local cache, like = { keys = {}, values = {} }, w["wte.weight"]
    local shape = { 1, heads, room, like:shape(2) / heads }
    for i = 1, layer_count(w) do
        cache.keys[i] = cv.zeros(shape, like:dtype())
        cache.values[i] = cv.zeros(shape, like:dtype())
    end
    return cache
end

---The last layer's output for each token, (batch, length, width).
---@param w cv.Tensors
---@param heads integer
---@param ids cv.Array (batch, length), from 1.
---@param positions cv.Array (length), from 1.
---@param cache? Cache It gains these tokens, and supplies the earlier ones.
---@return cv.Array
function transformer.hidden(w, heads, ids, positions, cache)
    local batch, length, width = ids:shape(1), ids:shape(2), w["wte.weight"]:shape(2)
    local function dense(x, name, activation)
        return x:linear(w[name .. ".weight"]:t(), w[name .. ".bias"], activation)
    end
    local function norm(x, name)
        return x:layer_norm(width, w[name .. ".weight"], w[name .. ".bias"])
    end
    local seen = cache and cv.arange(cache.keys[1]:shape(3), "int64"):lt(positions:unsqueeze(2))

    local x = cv.embedding(ids, w["wte.weight"]) + cv.embedding(positions, w["wpe.weight"])
    for i = 1, layer_count(w) do
        local block = "h." .. (i - 1) .. "."
        local all = dense(norm(x, block .. "ln_1"), block .. "attn.c_attn")
            :reshape(batch, length, 3, heads, -1):permute(3, 1, 4, 2, 5)
        local query, key, value = all[1], all[2], all[3]
        if cache then
            key = cache.keys[i]:put_bounded_(3, positions, key, "clip")
            value = cache.values[i]:put_bounded_(3, positions, value, "clip")
        end
        local mixed = query:scaled_dot_product_attention(key, value, seen, 0, not cache)
        x = x + dense(mixed:transpose(2, 3):reshape(batch, length, width), block .. "attn.c_proj")
        local inner = dense(norm(x, block .. "ln_2"), block .. "mlp.c_fc", "gelu_tanh")
        x = x + dense(inner, block .. "mlp.c_proj")
    end
    return norm(x, "ln_f")
end

---Gives each new token to `emit`, until that returns true. A temperature of 0 takes the likeliest.
---@param w cv.Tensors
---@param heads integer
---@param prompt integer[]
---@param count integer
---@param temperature number
---@param emit fun(id: integer): boolean|nil
function transformer.generate(w, heads, prompt, count, temperature, emit)
    local cache = transformer.cache(w, heads, #prompt + count)
    local function advance(ids, positions)
        local last = transformer.hidden(w, heads, ids, positions, cache):select(2, -1)
        local logits, id = last:linear(w["wte.weight"]), nil
        if temperature > 0 then
            local best, which = logits:topk(math.min(40, logits:shape(2)))
            id = which:gather(2, (best / temperature):softmax():multinomial(1))
        end
        return id or logits:argmax(2, true), positions:narrow(1, #positions, 1) + 1
    end
    local id, position = advance(cv.array({ prompt }, "int64"), cv.arange(1, #prompt + 1, "int64"))
    local next_token = cv.compile(advance)
    for done = 1, count do
        if emit(id:item()) or done == count then
            break
        end
        id, position = next_token(id, position)
    end
end

return transformer
