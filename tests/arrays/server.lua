-- The Lua half of harness.py: runs each snippet that arrives on stdin and answers on stdout.
-- A message is a list of strings: a count, then each with its length. The first string of a
-- request is code and that of an answer is JSON; both refer to the other strings by number.
local cv = require "cudavec"

local function read_integer()
  local bytes = io.read(8)
  return bytes and string.unpack("<i8", bytes)
end

local function read_message()
  local count = read_integer()
  if not count then return nil end
  local parts = {}
  for i = 1, count do
    local length = read_integer()
    parts[i] = length > 0 and io.read(length) or ""
  end
  return parts
end

local function write_message(parts)
  io.write(string.pack("<i8", #parts))
  for _, part in ipairs(parts) do io.write(string.pack("<i8", #part), part) end
  io.flush()
end

local function encode_float(value)
  if value ~= value then return "NaN" end
  if math.abs(value) == math.huge then return value > 0 and "Infinity" or "-Infinity" end
  return string.format("%.17e", value)
end

local function encode(value, parts)
  local function attach(bytes)
    parts[#parts + 1] = bytes
    return #parts - 1
  end
  if value == nil then
    return "null"
  elseif math.type(value) == "float" then
    return encode_float(value)
  elseif type(value) == "string" then
    return ('{"text":%d}'):format(attach(value))
  elseif cv.is_array(value) then
    local part, shape = attach(value:tobytes()), table.concat(value:shape(), ",")
    return ('{"array":%d,"dtype":"%s","shape":[%s]}'):format(part, value:dtype(), shape)
  elseif type(value) == "table" then
    local entries = {}
    for key, entry in pairs(value) do
      entries[#entries + 1] = ("[%s,%s]"):format(encode(key, parts), encode(entry, parts))
    end
    return ('{"table":[%s]}'):format(table.concat(entries, ","))
  end
  assert(type(value) == "number" or type(value) == "boolean", "cannot return a " .. type(value))
  return tostring(value)
end

local function print_to_stderr(...)
  local values = table.pack(...)
  for i = 1, values.n do io.stderr:write(tostring(values[i]), i < values.n and "\t" or "\n") end
end

local function answer(request)
  local storages = {}
  local function view(part, count, dtype, shape, strides, offset)
    storages[part] = storages[part] or cv.frombytes(request[part + 1], count, dtype)
    return storages[part]:as_strided(shape, strides, offset)
  end
  local function text(part) return request[part + 1] end
  local makers = {view = view, text = text, cv = cv}
  local code, inputs = assert(load(request[1], "=inputs", "t", makers))()
  inputs.cv, inputs.print = cv, print_to_stderr
  setmetatable(inputs, {__index = _G})
  local snippet = load("return " .. code, "=snippet", "t", inputs)
    or assert(load(code, "=snippet", "t", inputs))
  local results, parts = table.pack(snippet()), {""}
  for i = 1, results.n do results[i] = encode(results[i], parts) end
  parts[1] = "[" .. table.concat(results, ",") .. "]"
  return parts
end

for request in read_message do
  local ok, parts = pcall(answer, request)
  write_message(ok and parts or {"null", tostring(parts)})
end
