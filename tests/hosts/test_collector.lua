-- Lua scripts that leave their arrays to the collector, and that use arrays after closing them.
local cv = require "cudavec"
local dialect = require "lua.dialect"

local on_gpu = cv.default_device() ~= "cpu"
local tests = {}

local function ones(bytes) return cv.ones(math.floor(bytes / 4), "float32") end

local function work()
  local counters = cv.counters()
  return counters.launches + counters.copies
end

function tests.dropped_arrays_are_collected()
  local bytes = on_gpu and 2 ^ 30 or 4 * 2 ^ 20
  for _ = 1, 1000 do ones(bytes):eval() end
  assert(cv.memory_peak() <= 8 * bytes, cv.memory_peak())
end

-- Each collection reads the whole list, so their work is the sum of its lengths at those times.
local function collections_read(count, bytes)
  local x, kept, read, counting = ones(bytes):eval(), {}, 0, true
  local function watch()
    dialect.drop(function()
      read = read + #kept
      if counting then watch() end
    end)
  end
  collectgarbage()
  watch()
  for i = 1, count do kept[i] = (x + i):eval() end
  counting = false
  assert(kept[count][1] == count + 1)
  for _, result in ipairs(kept) do result:close() end
  return read
end

function tests.kept_results_cost_the_collector_linear_work()
  local count = 100000
  local read = collections_read(count, 16)
  assert(read > count and read < 100 * count, read / count)
end

function tests.a_pending_sum_does_not_hoard_its_inputs()
  local limit = on_gpu and 2 ^ 30 or 16 * 2 ^ 20
  cv.set_memory_limit(limit)
  local sum = ones(limit / 10)
  for _ = 1, 100 do sum = sum + ones(limit / 10):eval() end
  assert(sum:min():item() == 101 and sum:max():item() == 101)
end

function tests.in_place_needs_no_second_buffer()
  cv.set_memory_limit(16 * 2 ^ 20)
  local a = ones(10 * 2 ^ 20):eval()
  local _ = (a + 1):sum():item()
  a:mul_(2):add_(a):clamp_(0, 3)
  assert(a:min():item() == 3)
end

function tests.running_out_of_memory_collects_before_it_fails()
  cv.set_memory_limit(16 * 2 ^ 20)
  local kept = ones(4 * 2 ^ 20):eval()
  for _ = 1, 5 do ones(11 * 2 ^ 20):eval() end
  local ok, message = pcall(function() ones(13 * 2 ^ 20):eval() end)
  assert(not ok and message:find(("%d"):format(13 * 2 ^ 20)), message)
  assert((kept + 1):sum():item() == 2 * 2 ^ 20)
end

function tests.dead_temporaries_do_not_undo_fusion()
  local grid = cv.ones{64, 64}:eval()
  local inner, before, after = {2, -2}, {1, -3}, {3, -1}
  local start = work()
  for _ = 1, 1000 do
    grid[{inner, inner}] = (grid[{before, inner}] + grid[{after, inner}] + grid[{inner, before}]
      + grid[{inner, after}] + 4 * grid[{inner, inner}]) / 8
  end
  assert(work() - start <= 3000, work() - start)
  assert(grid == cv.ones{64, 64})
end

function tests.no_function_accepts_a_closed_array()
  local open = cv.ones{2, 2}
  local closed = cv.ones{2, 2}
  closed:close()
  for name in ("shape item totable sum exp exp_ t clone borrow eval"):gmatch("%S+") do
    local ok, message = pcall(cv[name], closed)
    assert(not ok and message:find("closed"), name)
  end
  for _, name in ipairs {"add", "add_", "matmul", "copy_", "equal", "index"} do
    local ok, message = pcall(cv[name], open, closed)
    assert(not ok and message:find("closed"), name)
  end
  assert(not pcall(function() return closed[1] end) and not pcall(function() return #closed end))
  assert(not pcall(cv.cat, {open, closed}))
end

function tests.no_function_takes_a_value_of_a_wrong_type()
  local wrong = {print, io.stdout, coroutine.create(function() end), {print}}
  local refusals = 0
  for name, call in pairs(cv) do
    for _, value in ipairs(type(call) == "function" and wrong or {}) do
      for _, arguments in ipairs {{value}, {cv.ones{2, 2}, value}, {cv.ones{2, 2}, 1, value}} do
        local ok, message = pcall(call, dialect.unpack(arguments))
        assert(ok or type(message) == "string", name)
        refusals = refusals + (ok and 0 or 1)
      end
    end
  end
  assert(refusals > 3000, refusals)
  assert((cv.ones(2) + 1):sum():item() == 4)
end

local names = {}
for name in pairs(tests) do names[#names + 1] = name end
table.sort(names)
for _, name in ipairs(names) do
  print(name)
  cv.set_fusion(true)
  cv.set_memory_limit(0)
  cv.trim_memory()
  cv.reset_memory_peak()
  collectgarbage("stop")
  tests[name]()
end
