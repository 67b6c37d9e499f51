-- The core of a binding for a host with a garbage collector: who owns a handle, when to collect,
-- and scopes. The chunk gives a function of the library's path.
local ffi = require "ffi"

ffi.cdef "const char *cv_declarations(void);"

---@param path string
return function(path)
    local C = ffi.load(path)
    if not pcall(ffi.typeof, "cv_status") then
        ffi.cdef(ffi.string(C.cv_declarations()))
    end
    local cv, handles = { C = C }, 0

    ---@param status ffi.cdata*
    local function check(status)
        if status ~= C.CV_OK then
            error(ffi.string(C.cv_last_error()), 0)
        end
    end

    local policies = ffi.new "cv_gc_policy *[1]"
    check(C.cv_gc_new(policies))
    local policy = ffi.gc(policies[0], C.cv_gc_free)

    ---@param kind integer|ffi.cdata*
    local function report(kind)
        return C.cv_gc_done(policy, kind, handles, collectgarbage "count" * 1024)
    end

    local function collect()
        collectgarbage()
        report(C.CV_GC_FULL)
    end

    ---LuaJIT has no young collection, so it reports none, and learns whether a full one is due.
    ---@param x ffi.cdata*
    local function watch(x)
        local due = C.cv_gc_due(policy, x, handles)
        if due == C.CV_GC_YOUNG then
            due = report(C.CV_GC_NONE)
        end
        if due == C.CV_GC_FULL then
            collect()
        end
    end

    ---Calls a function that gives a status. If memory ran out, it collects and tries once more.
    ---@param name string
    function cv.call(name, ...)
        local status = C[name](...)
        if status == C.CV_OUT_OF_MEMORY then
            collect()
            status = C[name](...)
        end
        check(status)
    end

    ---@param x ffi.cdata*
    local function release(x)
        handles = handles - 1
        C.cv_release(x)
    end

    ---The same for a function whose result is an array, which the collector then owns.
    ---@param name string
    ---@return ffi.cdata*
    function cv.new(name, ...)
        local result = ffi.new "cv_array *[1]"
        cv.call(name, result, ...)
        local x = ffi.gc(result[0], release)
        handles = handles + 1
        watch(x)
        return x
    end

    ---@param x ffi.cdata*
    ---@return ffi.cdata* x
    function cv.eval(x)
        cv.call("cv_eval", ffi.new("const cv_array *[1]", { x }), 1)
        watch(x)
        return x
    end

    ---Calls `f`, which must not yield, and releases the arrays that it made but the one it returns.
    ---@param f fun(): ffi.cdata*?
    ---@return ffi.cdata*?
    function cv.scope(f)
        local scope = ffi.new "int64_t[1]"
        check(C.cv_scope_begin(scope))
        local ok, result = pcall(function()
            local kept = f()
            if kept then
                check(C.cv_scope_keep(scope[0], ffi.new("const cv_array *[1]", { kept }), 1))
            end
            return kept
        end)
        check(C.cv_scope_end(scope[0]))
        if not ok then
            error(result, 0)
        end
        return result
    end

    return cv
end
