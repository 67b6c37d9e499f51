-- The timing loop of host.lua and models.lua.

local cv = require "cudavec"

---With one wait, at the end.
---@param work fun()
---@param calls integer
---@return number seconds A call.
return function(work, calls)
    cv.sync()
    local start = cv.clock()
    for _ = 1, calls do
        work()
    end
    cv.sync()
    return (cv.clock() - start) / calls
end
