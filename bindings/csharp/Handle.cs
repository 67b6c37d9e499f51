using System.Runtime.InteropServices;

namespace CudaVec;

/// <summary>Owns an object of the library. It is not freed while a call uses it.</summary>
sealed unsafe class Handle : SafeHandle
{
    const int None = 0, Young = 1, Full = 2;
    static readonly nint Policy = NewPolicy();
    static long alive;
    readonly Action<nint> free;

    internal Handle(nint address, Action<nint> free) : base(0, true)
    {
        this.free = free;
        handle = address;
        Interlocked.Increment(ref alive);
    }

    public override bool IsInvalid => handle == 0;

    protected override bool ReleaseHandle()
    {
        free(handle);
        Interlocked.Decrement(ref alive);
        return true;
    }

    static nint NewPolicy()
    {
        nint policy = 0;
        Native.cv_gc_new((nint)(&policy));
        return policy;
    }

    /// <summary>Collects if the library says that it is time, after a call on this array.</summary>
    internal static void Watch(nint array)
    {
        for (int kind = Native.cv_gc_due(Policy, array, alive); kind != None;)
            kind = Collect(kind);
    }

    /// <summary>Gives the kind of collection that is still due.</summary>
    internal static int Collect(int kind = Full)
    {
        GC.Collect(kind == Young ? 1 : GC.MaxGeneration);
        GC.WaitForPendingFinalizers();
        return Native.cv_gc_done(Policy, kind, alive, GC.GetTotalMemory(false));
    }
}
