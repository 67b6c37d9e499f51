-- The manual's examples run, and every public name is in its pages, which are the arguments, or
-- in the generated reference.
local cv = require "cudavec"
local check = require "check"
local dialect = require "lua.dialect"

local REFERENCE = "/share/doc/cudavec/reference.md"

local count = 0
local pages = { "lua", "kernels", "files", "gradients", "compile", "fast", "torch7" }
-- The tutorial saves PNG files, and the tests under Wine have no libpng.
pages[#pages + 1] = package.config:sub(1, 1) == "/" and "tutorial" or nil
for _, page in ipairs(pages) do
    local path = ("%s/docs/%s.md"):format(check.source_folder, page)
    for code in check.read_file(path):gmatch "```lua\n(.-)```" do
        count = count + 1
        check.case("example " .. count, assert(dialect.load(code)))
    end
end

check.case("a shape prints as the tutorial shows", function()
    check.same(tostring(cv.zeros({ 2, 3 }):shape()), "(2, 3)")
    check.same(tostring(cv.zeros({}):shape()), "()")
end)

check.case("the reference is complete", function()
    local words, missing = {}, {}
    for _, page in ipairs(arg) do
        for code in check.read_file(page):gsub("```.-```", ""):gmatch "`(.-)`" do
            for word in code:gmatch "[%w_]+" do
                words[word] = true
            end
        end
    end
    local generated = check.read_file(os.getenv "CUDAVEC_BUILD_DIR" .. REFERENCE)
    for name in generated:gmatch "` | `cv%.([%w_]+)%(" do
        words[name] = true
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
