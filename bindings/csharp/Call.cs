using System.Runtime.InteropServices;
using System.Text;

namespace CudaVec;

/// <summary>What one call of the library borrows: native memory, and handles kept open.</summary>
sealed unsafe class Call : IDisposable
{
    readonly List<Handle> held = [];
    readonly List<nint> blocks = [];
    nint watched;
    bool collected;

    /// <summary>Zeroed, with 8 bytes for each.</summary>
    internal nint Places(long count)
    {
        blocks.Add((nint)NativeMemory.AllocZeroed((nuint)count + 1, 8));
        return blocks[^1];
    }

    internal nint In(Handle handle)
    {
        bool added = false;
        handle.DangerousAddRef(ref added);
        held.Add(handle);
        return handle.DangerousGetHandle();
    }

    internal nint In(NDArray array)
    {
        ArgumentNullException.ThrowIfNull(array);
        ObjectDisposedException.ThrowIf(array.Handle.IsClosed, typeof(NDArray));
        nint address = In(array.Handle);
        watched = watched == 0 ? address : watched;
        return address;
    }

    internal nint In(string text)
    {
        ArgumentNullException.ThrowIfNull(text);
        if (text.Contains('\0'))
            throw new ArgumentException("A text cannot hold a null character.");
        return List(Encoding.UTF8.GetBytes(text));
    }

    internal nint List<T>(T[] values) where T : unmanaged
    {
        nint start = Places((long)values.Length * sizeof(T) / 8);
        values.CopyTo(new Span<T>((void*)start, values.Length));
        return start;
    }

    internal nint List(NDArray[] arrays) => List(Array.ConvertAll(arrays, In));

    internal nint List(string[] texts) => List(Array.ConvertAll(texts, In));

    internal static long Same(params int[] lengths) => lengths.All(length => length == lengths[0])
        ? lengths[0]
        : throw new ArgumentException($"The lists differ in length: {string.Join(", ", lengths)}.");

    /// <summary>Throws for a failure, but asks for one more try once garbage is collected.</summary>
    internal bool Again(int status)
    {
        if (status == (int)Status.OutOfMemory && !collected)
        {
            Handle.Collect();
            return collected = true;
        }
        Check(status);
        return false;
    }

    internal static void Check(int status)
    {
        if (status != 0)
            throw new CudaVecException((Status)status, Cv.LastError()!);
    }

    internal NDArray Own(nint address)
    {
        var array = new NDArray(new Handle(address, Native.cv_release));
        watched = In(array.Handle);
        return array;
    }

    internal NDArray[] Own(nint places, long count) =>
        [.. Enumerable.Range(0, (int)count).Select(i => Own(((nint*)places)[i]))];

    internal static string? Text(nint text) => Marshal.PtrToStringUTF8(text);

    /// <summary>Runs a function that gives one word, such as a handle, through a place.</summary>
    internal nint Result(Func<nint, int> function)
    {
        nint place = Places(1);
        while (Again(function(place))) { }
        return *(nint*)place;
    }

    internal string TextResult(Func<nint, int> function)
    {
        nint address = Result(function);
        string text = Text(address)!;
        Native.cv_free_text(address);
        return text.TrimEnd('\n');
    }

    public void Dispose()
    {
        if (watched != 0)
            Handle.Watch(watched);
        held.ForEach(handle => handle.DangerousRelease());
        blocks.ForEach(block => NativeMemory.Free((void*)block));
    }
}
