using System.Runtime.InteropServices;

namespace CudaVec;

/// <summary>The exports that the description leaves to code by hand.</summary>
static partial class Native
{
    const string Name = "cudavec";

    static Native() => NativeLibrary.SetDllImportResolver(typeof(Native).Assembly, (_, _, _) =>
        Environment.GetEnvironmentVariable("CUDAVEC_LIBRARY") is { Length: > 0 } path
            ? NativeLibrary.Load(path)
            : 0);

    [DllImport(Name)] internal static extern void cv_release(nint x);
    [DllImport(Name)] internal static extern nint cv_shape(nint x);
    [DllImport(Name)] internal static extern void cv_free_text(nint text);
    [DllImport(Name)] internal static extern int cv_to_text(nint text, nint x);
    [DllImport(Name)] internal static extern int cv_explain(nint text, nint arrays, long count);
    [DllImport(Name)] internal static extern int cv_scalar_bool(nint result, byte value);
    [DllImport(Name)] internal static extern int cv_scalar_int(nint result, long value);
    [DllImport(Name)] internal static extern int cv_scalar_float(nint result, double value);
    [DllImport(Name)] internal static extern int cv_scalar_complex(nint result, double re, double im);
    [DllImport(Name)] internal static extern int cv_to_host(nint data, long bytes, nint x, int order);
    [DllImport(Name)] internal static extern int cv_gc_new(nint policy);
    [DllImport(Name)] internal static extern int cv_gc_due(nint policy, nint x, long handles);
    [DllImport(Name)] internal static extern void cv_tape_free(nint tape);
    [DllImport(Name)] internal static extern int cv_tape_end(nint tape, nint outputs, long count);
    [DllImport(Name)] internal static extern void cv_program_free(nint program);

    [DllImport(Name)]
    internal static extern int cv_from_host(
        nint result, nint data, long bytes, nint shape, long ndim, int dtype, int order, int device);

    [DllImport(Name)]
    internal static extern int cv_index(nint result, nint x, nint subscripts, long count, int origin);

    [DllImport(Name)]
    internal static extern int cv_index_assign(
        nint x, nint subscripts, long count, nint source, byte accumulate, int origin);

    [DllImport(Name)]
    internal static extern int cv_gc_done(nint policy, int kind, long handles, long heapBytes);

    [DllImport(Name)]
    internal static extern int cv_tape_begin(nint tape, nint results, nint arrays, long count);

    [DllImport(Name)]
    internal static extern int cv_tape_gradients(
        nint results, long resultCount, nint tape, nint weights, long count, byte last);

    [DllImport(Name)]
    internal static extern int cv_program_begin(nint program, nint results, nint arguments, long count);

    [DllImport(Name)]
    internal static extern int cv_program_end(nint program, nint outputs, long count);

    [DllImport(Name)]
    internal static extern byte cv_program_accepts(nint program, nint arguments, long count);

    [DllImport(Name)]
    internal static extern int cv_program_run(
        nint results, long resultCount, nint program, nint arguments, long count);
}

/// <summary>A call of the library failed, and had no effect.</summary>
public sealed class CudaVecException(Status status, string message) : Exception(message)
{
    public Status Status { get; } = status;
}
