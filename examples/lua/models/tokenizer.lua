-- GPT-2's byte-pair tokenizer. Its tokens are the 256 bytes, then the merges of merges.txt in their
-- order, then the end of a text; that file alone therefore defines it. Ids count from 1.

local tokenizer = {}

local CHARACTER = "^[^\128-\191][\128-\191]*"
-- What is no letter past ASCII: punctuation, symbols and marks, of the common blocks only.
local SIGNS = {
    { "\194\161", "\194\191" }, { "\195\151", "\195\151" }, { "\195\183", "\195\183" },
    { "\204\128", "\205\175" }, { "\226\128\128", "\226\175\191" },
    { "\227\128\129", "\227\128\160" }, { "\239\184\128", "\239\188\143" },
    { "\240\159\128\128", "\240\159\171\191" },
}

---@param character string
---@return "letter"|"digit"|"space"|"sign"
local function kind_of(character)
    if #character == 1 then
        return character:find "%a" and "letter" or character:find "%d" and "digit"
            or character:find "%s" and "space" or "sign"
    end
    for _, range in ipairs(SIGNS) do
        if character >= range[1] and character <= range[2] then
            return "sign"
        end
    end
    return character == "\194\160" and "space" or "letter"
end

---The end of the word at `start`: a contraction, or a run of one kind, with a space before it.
---@param text string
---@param start integer
---@return integer
local function word_end(text, start)
    for _, ending in ipairs { "'s", "'t", "'re", "'ve", "'m", "'ll", "'d" } do
        if text:sub(start, start + #ending - 1) == ending then
            return start + #ending - 1
        end
    end
    local function character_at(at)
        return text:match(CHARACTER, at) or text:sub(at, at)
    end
    local leads = text:sub(start, start) == " " and start < #text
        and kind_of(character_at(start + 1)) ~= "space"
    local at, last = leads and start + 1 or start, start
    local kind = kind_of(character_at(at))
    while at <= #text and kind_of(character_at(at)) == kind do
        last, at = at, at + #character_at(at)
    end
    -- The last of several spaces goes with the next word.
    return (kind == "space" and at <= #text and last > start and last or at) - 1
end

---The bytes in the order of their ids, and the byte that each character of the file stands for.
---@return string[], table<string, string>
local function alphabet()
    local shown, hidden, bytes = {}, {}, {}
    for byte = 0, 255 do
        local prints = byte > 32 and byte < 127 or byte > 160 and byte ~= 173
        local code = prints and byte or 256 + #hidden
        table.insert(prints and shown or hidden, string.char(byte))
        bytes[code < 128 and string.char(code)
            or string.char(192 + math.floor(code / 64), 128 + code % 64)] = string.char(byte)
    end
    for _, byte in ipairs(hidden) do
        shown[#shown + 1] = byte
    end
    return shown, bytes
end

---@param path string Of merges.txt.
---@return {encode: (fun(text: string): integer[]), pieces: string[], ending: integer}
function tokenizer.load(path)
    local pieces, bytes = alphabet()
    local ids, merges = {}, {}
    for id, piece in ipairs(pieces) do
        ids[piece] = id
    end
    local file = assert(io.open(path, "rb"))
    for line in file:lines() do
        local left, right = line:match "^([^ ]+) ([^ \r]+)\r?$"
        if left and not line:find "^#version" then
            left, right = left:gsub("[\194-\197].", bytes), right:gsub("[\194-\197].", bytes)
            assert(ids[left] and ids[right], path .. " is not a list of merges")
            pieces[#pieces + 1] = left .. right
            ids[left .. right], merges[ids[left] .. " " .. ids[right]] = #pieces, #pieces
        end
    end
    file:close()

    local function encode(text)
        local found, start = {}, 1
        while start <= #text do
            local stop, word = word_end(text, start), {}
            for at = start, stop do
                word[#word + 1] = ids[text:sub(at, at)]
            end
            repeat
                local best, place = math.huge, nil
                for i = 1, #word - 1 do
                    local merged = merges[word[i] .. " " .. word[i + 1]] or math.huge
                    if merged < best then
                        best, place = merged, i
                    end
                end
                if place then
                    word[place] = best
                    table.remove(word, place + 1)
                end
            until not place
            for _, id in ipairs(word) do
                found[#found + 1] = id
            end
            start = stop + 1
        end
        return found
    end
    return { encode = encode, pieces = pieces, ending = #pieces + 1 }
end

return tokenizer
