-- Netpbm pictures as arrays: reads PGM, and writes PGM and PPM.

local cv = require "cudavec"

local netpbm = {}

local MAX_PIXELS = 2 ^ 26
local MAX_BYTES = 2 ^ 29

---The position of what follows any white space and comments.
---@param text string
---@param at integer
---@return integer
local function skip(text, at)
    while true do
        at = text:match("^%s*()", at)
        local after = text:match("^#[^\r\n]*()", at)
        if not after then
            return at
        end
        at = after
    end
end

---@param text string
---@param at integer
---@param what string
---@param most integer
---@return integer value, integer after
local function header_number(text, at, what, most)
    at = skip(text, at)
    local digits, after = text:match("^(%d+)()[%s#]", at)
    if not digits then
        error(text:match("^%d*$", at) and "the header is truncated" or what .. " is no number", 0)
    elseif tonumber(digits) < 1 or tonumber(digits) > most then
        error(("%s is %.20s, outside 1 to %d"):format(what, digits, most), 0)
    end
    return tonumber(digits), after
end

---@param text string
---@param at integer
---@param count integer
---@return cv.Array
local function plain_pixels(text, at, count)
    local values = {}
    for word in text:sub(at):gsub("#[^\r\n]*", ""):gmatch "%S+" do
        if #values == count then
            error(("there are more than the header's %d pixels"):format(count), 0)
        elseif not word:find "^%d+$" then
            error(("pixel %d is no whole number"):format(#values + 1), 0)
        end
        values[#values + 1] = tonumber(word)
    end
    if #values < count then
        error(("the file is truncated: it has %d of %d pixels"):format(#values, count), 0)
    end
    return cv.array(values)
end

---@param text string
---@param at integer Just after the largest value.
---@param count integer
---@param depth integer Bytes in a pixel.
---@return cv.Array
local function raw_pixels(text, at, count, depth)
    local bytes = count * depth
    -- One white space ends the header, so only the length tells a CRLF from a first pixel of 10.
    at = text:match("^#[^\r\n]*()", at) or at
    local crlf = text:sub(at, at + 1) == "\r\n" and #text - at > bytes
    at = at + (crlf and 2 or 1)
    local found = math.max(#text - at + 1, 0)
    if found < bytes then
        error(("the file is truncated: it has %d of %d bytes of pixels"):format(found, bytes), 0)
    elseif not text:find("^%s*$", at + bytes) then
        error(("%d bytes follow the header's %d pixels"):format(found - bytes, count), 0)
    end
    local parts = cv.frombytes(text:sub(at, at + bytes - 1), { count, depth }, "uint8"):double()
    return depth == 1 and parts:column(1) or 256 * parts:column(1) + parts:column(2)
end

---@param file file*
---@return cv.Array picture, integer maxval
local function read(file)
    local magic, failure = file:read(2)
    if magic ~= "P2" and magic ~= "P5" then
        error(failure or "not a PGM picture, which starts with P2 or P5", 0)
    end
    local size = file:seek "end"
    if not size or size > MAX_BYTES then
        error("only ordinary files of up to 512 MiB are read", 0)
    end
    file:seek "set"
    local text = file:read "*a"
    local columns, rows, maxval, at
    columns, at = header_number(text, 3, "the width", MAX_PIXELS)
    rows, at = header_number(text, at, "the height", MAX_PIXELS)
    maxval, at = header_number(text, at, "the largest value", 65535)
    if rows * columns > MAX_PIXELS then
        error(("%d x %d is past the limit of 2^26 pixels"):format(columns, rows), 0)
    end
    local pixels = magic == "P2" and plain_pixels(text, at, rows * columns)
        or raw_pixels(text, at, rows * columns, maxval > 255 and 2 or 1)
    if pixels:amax():item() > maxval then
        error(("pixel %d is above the largest value, %d"):format(pixels:argmax():item(), maxval), 0)
    end
    return pixels:reshape(rows, columns) / maxval, maxval
end

---Reads a plain or raw PGM file of 8 or 16 bits, as float64 values from 0 to 1.
---@param path string
---@return cv.Array picture, integer maxval
function netpbm.read(path)
    local file, cause = io.open(path, "rb")
    if not file then
        error(cause, 0)
    end
    local ok, picture, maxval = pcall(read, file)
    file:close()
    if not ok then
        error(("%s: %s"):format(path, picture), 0)
    end
    return picture, maxval
end

---Writes values from 0 to 1: rows x columns as a PGM file, rows x columns x 3 as a PPM file.
---@param path string
---@param picture cv.Array
---@param maxval? integer 255 by default.
function netpbm.write(path, picture, maxval)
    maxval = maxval or 255
    local levels = (picture:clamp(0, 1) * maxval):round()
    if maxval > 255 then
        levels = cv.stack({ levels:floor_divide(256), levels % 256 }, -1)
    end
    local magic = picture:ndim() == 3 and "P6" or "P5"
    local header = ("%s\n%d %d\n%d\n"):format(magic, picture:shape(2), picture:shape(1), maxval)
    local bytes = levels:byte():tobytes()
    local file, cause = io.open(path, "wb")
    if not file then
        error(cause, 0)
    end
    local written, write_cause = file:write(header, bytes)
    local closed, close_cause = file:close()
    if not (written and closed) then
        error(("%s: %s"):format(path, write_cause or close_cause), 0)
    end
end

return netpbm
