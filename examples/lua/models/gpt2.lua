-- GPT-2 continues a text. docs/models.md says how to fetch it.
-- Usage: gpt2.lua FOLDER PROMPT [tokens [temperature]]

package.path = (arg[0]:match "^.*[/\\]" or "") .. "?.lua;" .. package.path
local cv = require "cudavec"
local tokenizer = require "tokenizer"
local transformer = require "transformer"

local folder, text = arg[1], arg[2]
local count, temperature = tonumber(arg[3] or 40), tonumber(arg[4] or 0.8)
assert(text and count and count % 1 == 0 and count > 0 and temperature and temperature >= 0,
    "usage: gpt2.lua FOLDER PROMPT [tokens [temperature, or 0 for the likeliest]]")

local words, weights = tokenizer.load(folder .. "/merges.txt"), {}
for name, x in pairs((cv.load_safetensors(folder .. "/model.safetensors"))) do
    weights[name:gsub("^transformer%.", "")] = x
end
assert(weights["wte.weight"] and #weights["wte.weight"] == words.ending,
    folder .. " does not hold GPT-2 and its merges")

local prompt = text == "" and { words.ending } or words.encode(text)
assert(#prompt + count <= #weights["wpe.weight"],
    ("the prompt and the new tokens may be %d in all"):format(#weights["wpe.weight"]))

cv.seed()
io.stdout:setvbuf "no"
io.write(text)
local heads = weights["wte.weight"]:shape(2) / 64
transformer.generate(weights, heads, prompt, count, temperature, function(id)
    io.write(words.pieces[id] or "")
    return id == words.ending
end)
print()
