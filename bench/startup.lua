-- cudavec's side of the start-up rows; startup.py times the process.
--   lua5.4 startup.lua sum | cold SHRINK | context CUDART

if arg[1] == "context" then
    local cudart = require("cudavec.ffi").open(arg[2], "int cudaFree(void *memory);")
    print(("53\t0\t%d"):format(cudart.cudaFree(nil)))
    io.stdout:flush()
    return
end

local cv = require "cudavec"
print(("51\t0\t%.17g"):format(cv.arange(1024, "float32"):eval():sum():item()))
io.stdout:flush()

if arg[1] == "cold" then
    package.path = (arg[0]:match "^.*[/\\]" or "") .. "?.lua;" .. package.path
    local inputs, row, made = require "inputs", require("workloads")[10], {}
    for i, shape in ipairs(row.inputs) do
        made[i] = inputs.make(i - 1, row.shrink(shape, tonumber(arg[2])), row.dtype)
    end
    for _, number in ipairs { 52, 54 } do
        cv.sync()
        local start = cv.clock()
        local result <close> = row.work(table.unpack(made)):eval()
        cv.sync()
        local milliseconds = 1000 * (cv.clock() - start)
        print(("%d\t%f\t%.17g"):format(number, milliseconds, inputs.checksum(result)))
    end
end
