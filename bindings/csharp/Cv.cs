using System.Text;

namespace CudaVec;

/// <summary>The library's functions. Those whose first argument is an array are its methods too.</summary>
public static unsafe partial class Cv
{
    /// <summary>A function that means what f does, but runs f only once for each signature.</summary>
    public static CompiledFunction Compile(Func<NDArray[], NDArray[]> f) => new(f);

    /// <summary>The value of f, which is one real number, and its gradient for each array.</summary>
    public static (NDArray Value, NDArray[] Gradients) ValueAndGrad(
        Func<NDArray[], NDArray> f, params NDArray[] at)
    {
        using var call = new Call();
        nint arrays = call.List(at), places = call.Places(at.Length);
        nint tape = call.Result(place => Native.cv_tape_begin(place, places, arrays, at.Length));
        try
        {
            NDArray value = f(call.Own(places, at.Length));
            nint outputs = call.List([value]), weights = call.List(new NDArray[] { 1 });
            if (value.Size != 1 || DtypeKind(value.DType) != Kind.Float)
                throw new ArgumentException("f must give an array of one real float.");
            Call.Check(Native.cv_tape_end(tape, outputs, 1));
            Call.Check(Native.cv_tape_gradients(places, at.Length, tape, weights, 1, 1));
            return (value, call.Own(places, at.Length));
        }
        finally
        {
            Native.cv_tape_free(tape);
        }
    }

    public static NDArray[] Grad(Func<NDArray[], NDArray> f, params NDArray[] at) =>
        ValueAndGrad(f, at).Gradients;

    /// <summary>The kernels that would compute these arrays, as text for people.</summary>
    public static string Explain(params NDArray[] arrays)
    {
        using var call = new Call();
        return call.TextResult(place => Native.cv_explain(place, call.List(arrays), arrays.Length));
    }

    /// <summary>Every tensor of a safetensors file, by name.</summary>
    public static Dictionary<string, NDArray> LoadSafetensors(string path, Device device = default)
    {
        string[] names = Encoding.UTF8.GetString(ListSafetensors(path).Names.ToArray<byte>()).Split('\0')[..^1];
        return names.Zip(LoadSafetensors(path, names, device)).ToDictionary();
    }
}
