-- ResNet-18 names what is in a photograph. docs/models.md says how to fetch it.
-- Usage: resnet.lua FOLDER PICTURE...

package.path = (arg[0]:match "^.*[/\\]" or "") .. "?.lua;" .. package.path
local cv = require "cudavec"
local residual = require "residual"

local folder = arg[1]
assert(arg[2], "usage: resnet.lua FOLDER PICTURE...")
local w = cv.load_safetensors(folder .. "/model.safetensors")
assert(w["layer4.1.conv2.weight"] and w["fc.weight"], folder .. " does not hold a ResNet")

---The class names of a classifier's config.json.
---@param path string
---@return string[]
local function read_labels(path)
    local file, labels = assert(io.open(path, "rb")), {}
    local listed = assert(file:read "*a":match '"id2label"%s*:%s*(%b{})', path .. " has no labels")
    file:close()
    for id, names in listed:gmatch '"(%d+)"%s*:%s*"([^"]*)"' do
        labels[tonumber(id) + 1] = names:match "^[^,]*"
    end
    return labels
end

---The middle of a picture as the model saw its own: (1, 3, 224, 224), and standardised.
---@param path string
---@return cv.Array
local function prepare(path)
    local x = cv.load_image(path, 3)
    x = x:permute(3, 1, 2):unsqueeze(1):float() / (x:dtype() == "uint8" and 255 or 65535)
    local shorter = math.min(x:shape(3), x:shape(4))
    local size = { math.floor(235 * x:shape(3) / shorter), math.floor(235 * x:shape(4) / shorter) }
    x = x:interpolate(size, { mode = "bicubic", antialias = true }):clamp(0, 1)
    for i, extent in ipairs(size) do
        x = x:narrow(2 + i, 1 + math.floor((extent - 224) / 2), 224)
    end
    local mean, spread = cv.array { 0.485, 0.456, 0.406 }, cv.array { 0.229, 0.224, 0.225 }
    return (x - mean:float():view(3, 1, 1)) / spread:float():view(3, 1, 1)
end

local chances = cv.compile(function(x) return residual.scores(w, w, x, false):softmax()[1] end)

local labels = read_labels(folder .. "/labels.json")
for i = 2, #arg do
    local best, classes = chances(prepare(arg[i])):topk(5)
    print(arg[i])
    for rank = 1, 5 do
        print(("%7.3f%%  %s"):format(100 * best[rank], labels[classes[rank]]))
    end
end
