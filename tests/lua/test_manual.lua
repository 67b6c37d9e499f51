-- The manual's examples run, and the reference has every public name.
local cv = require "cudavec"
local check = require "check"

local count = 0
for code in check.read_file(check.source_folder .. "/docs/lua.md"):gmatch "```lua\n(.-)```" do
    count = count + 1
    check.case("example " .. count, assert(load(code)))
end

check.case("the reference is complete", function()
    local words, missing = {}, {}
    local reference = check.read_file(check.source_folder .. "/docs/lua-reference.md")
    for code in reference:gmatch "`(.-)`" do
        for word in code:gmatch "[%w_]+" do
            words[word] = true
        end
    end
    for name in pairs(cv) do
        if not words[name] and not words[name:match "^(.*)_$"] then
            missing[#missing + 1] = name
        end
    end
    check.same(missing, {})
    assert(count > 0)
end)

check.finish()
