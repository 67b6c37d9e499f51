-- Operations from a shared library.

local binding = require "cudavec.binding"
local core = require "cudavec.core"

---@class cudavec
local cv = binding.cv

---Runs the plugin at `path`, which is never searched for, and gives its operations by name.
---@type fun(path: string): table<string, fun(...: cv.Operand): cv.Array, ...>
cv.load_plugin = core.load_plugin
