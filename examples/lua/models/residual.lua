-- ResNet-18's network. Its weights are a flat table, with the names that the published files have.

local residual = {}

---Each class's score for a batch of pictures.
---@param w cv.Tensors
---@param running cv.Tensors The running means and variances, which training moves.
---@param x cv.Array (batch, 3, height, width)
---@param training boolean
---@return cv.Array
function residual.scores(w, running, x, training)
    local function unit(input, convolution, norm, stride)
        local weight = w[convolution .. ".weight"]
        return input:conv2d(weight, { stride = stride, padding = (weight:shape(3) - 1) / 2 })
            :batch_norm(running[norm .. ".running_mean"], running[norm .. ".running_var"],
                w[norm .. ".weight"], w[norm .. ".bias"], training)
    end
    x = unit(x, "conv1", "bn1", 2):relu():max_pool2d(3, 2, 1)
    for layer = 1, 4 do
        for block = 0, 1 do
            local name, skip = ("layer%d.%d."):format(layer, block), x
            local stride = layer > 1 and block == 0 and 2 or 1
            if stride == 2 then
                skip = unit(x, name .. "downsample.0", name .. "downsample.1", 2)
            end
            x = unit(x, name .. "conv1", name .. "bn1", stride):relu()
            x = (unit(x, name .. "conv2", name .. "bn2", 1) + skip):relu()
        end
    end
    return x:mean { 3, 4 }:linear(w["fc.weight"], w["fc.bias"])
end

return residual
