-- Runs the example programs as they are, less their files. programs.py has the peers' form.

local cv = require "cudavec"
local inputs = require "inputs"

---@class Program
---@field file string
---@field arguments fun(k: integer): table
---@field answer? string The pattern of the number that it prints.

---@type table<integer, Program>
local programs = {
    [41] = {
        file = "wave.lua",
        arguments = function(k) return { ({ 1080, 270, 160 })[k // 6 + 1] } end,
        answer = "differ by (%S+)",
    },
    [42] = {
        file = "options.lua",
        arguments = function(k) return { 1 << (26 - k) } end,
        answer = "Asian%s+(%S+)",
    },
    [43] = {
        file = "network.lua",
        arguments = function(k) return { math.max(65536 >> k, 512), k == 0 and 300 or 150 } end,
        answer = "new points: (%S+)%%",
    },
    [44] = {
        file = "deconvolve.lua",
        -- The sides of two cubes stand in for the names of files.
        arguments = function(k) return { tostring(512 >> k // 3), "9", "result", 20 } end,
    },
}

local examples = (arg[0]:match "^.*[/\\]" or "") .. "../examples/lua/"
local function ignore() end

---A picture goes as far as the bytes of its file.
---@param _ string
---@param picture cv.Array
local function write_picture(_, picture) (picture:clamp(0, 1) * 255):round():byte():eval() end

---@param program Program
---@param k integer
---@return number answer
local function run(program, k)
    local answer
    local without_files = setmetatable({
        load = function(name)
            local side = math.tointeger(tonumber(name))
            return inputs.make(0, { side, side, side }, "float32")
        end,
        save = function(_, x) answer = (x * x):sum():item() end,
    }, { __index = cv })
    local arguments = program.arguments(k)
    arguments[0] = program.file
    assert(loadfile(examples .. program.file, "t", setmetatable({
        arg = arguments,
        io = { stderr = { write = ignore } },
        require = function(name)
            return name == "cudavec" and without_files or { write = write_picture }
        end,
        print = function(line)
            answer = tonumber(program.answer and line:match(program.answer)) or answer
        end,
    }, { __index = _G })))()
    return answer
end

---The third of three runs, when the kernels are compiled and loaded.
---@param number integer
---@param k integer
---@return number milliseconds, number answer, integer peak_bytes
local function measure(number, k)
    for _ = 1, 2 do
        run(programs[number], k)
        collectgarbage()
    end
    cv.sync()
    cv.reset_memory_peak()
    local start = cv.clock()
    local answer = run(programs[number], k)
    return 1000 * (cv.clock() - start), answer, cv.memory_peak()
end

return { programs = programs, measure = measure }
