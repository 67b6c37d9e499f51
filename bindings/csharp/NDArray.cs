using System.Numerics;

namespace CudaVec;

/// <summary>
/// An array on one device. Operations give new arrays at once, and run fused when values are needed.
/// </summary>
public sealed unsafe partial class NDArray : IDisposable
{
    static readonly Dictionary<Type, DType> Types = new()
    {
        [typeof(bool)] = DType.Bool,
        [typeof(sbyte)] = DType.Int8,
        [typeof(short)] = DType.Int16,
        [typeof(int)] = DType.Int32,
        [typeof(long)] = DType.Int64,
        [typeof(byte)] = DType.Uint8,
        [typeof(ushort)] = DType.Uint16,
        [typeof(uint)] = DType.Uint32,
        [typeof(ulong)] = DType.Uint64,
        [typeof(Half)] = DType.Float16,
        [typeof(float)] = DType.Float32,
        [typeof(double)] = DType.Float64,
        [typeof(Complex)] = DType.Complex128,
    };

    internal NDArray(Handle handle) => Handle = handle;

    internal Handle Handle { get; }

    /// <summary>Lets go of the memory now, and not when the collector finds the array.</summary>
    public void Dispose() => Handle.Dispose();

    public int Rank => (int)Cv.Ndim(this);

    public long Size => Cv.Numel(this);

    public DType DType => Cv.DtypeOf(this);

    public Device Device => Cv.DeviceOf(this);

    public long[] Shape
    {
        get
        {
            using var call = new Call();
            return new Span<long>((void*)Native.cv_shape(call.In(this)), Rank).ToArray();
        }
    }

    [System.Runtime.CompilerServices.IndexerName("Elements")]
    public NDArray this[params Subscript[] subscripts]
    {
        get
        {
            using var call = new Call();
            nint x = call.In(this), list = Subscript.List(call, subscripts);
            return call.Own(call.Result(place => Native.cv_index(place, x, list, subscripts.Length, 0)));
        }
        set
        {
            using var call = new Call();
            nint x = call.In(this), list = Subscript.List(call, subscripts), source = call.In(value);
            while (call.Again(Native.cv_index_assign(x, list, subscripts.Length, source, 0, 0))) { }
        }
    }

    // ---- To and from the host ----

    static DType TypeOf<T>() => Types.TryGetValue(typeof(T), out DType dtype)
        ? dtype
        : throw new ArgumentException($"There are no arrays of {typeof(T).Name}.");

    static NDArray From<T>(T* data, long count, long[] shape, Device device) where T : unmanaged
    {
        using var call = new Call();
        nint extents = call.List(shape), start = (nint)data;
        int dtype = (int)TypeOf<T>();
        return call.Own(call.Result(place => Native.cv_from_host(
            place, start, count * sizeof(T), extents, shape.Length, dtype, 0, device.Number)));
    }

    /// <summary>A copy of values in row-major order. Without a shape it is a vector.</summary>
    public static NDArray From<T>(ReadOnlySpan<T> values, Dims shape = default, Device device = default)
        where T : unmanaged
    {
        fixed (T* data = values)
            return From(data, values.Length, shape.Or(values.Length), device);
    }

    public static NDArray From<T>(T[,] matrix, Device device = default) where T : unmanaged
    {
        fixed (T* data = matrix)
            return From(data, matrix.LongLength, [matrix.GetLength(0), matrix.GetLength(1)], device);
    }

    /// <summary>Copies all the values, cast to T, in row-major order.</summary>
    public void CopyTo<T>(Span<T> destination) where T : unmanaged
    {
        using NDArray? cast = DType == TypeOf<T>() ? null : Cast(TypeOf<T>());
        using var call = new Call();
        nint x = call.In(cast ?? this);
        fixed (T* data = destination)
            while (call.Again(Native.cv_to_host((nint)data, (long)destination.Length * sizeof(T), x, 0))) { }
    }

    public T[] ToArray<T>() where T : unmanaged
    {
        var values = new T[Size];
        CopyTo<T>(values);
        return values;
    }

    /// <summary>The value of an array of one element.</summary>
    public T Item<T>() where T : unmanaged => Size == 1
        ? ToArray<T>()[0]
        : throw new InvalidOperationException($"An array of {Size} elements is not one value.");

    public override string ToString()
    {
        using var call = new Call();
        return call.TextResult(place => Native.cv_to_text(place, call.In(this)));
    }

    // ---- Numbers, which take the type and the device of the array beside them ----

    static NDArray Scalar(Func<nint, int> make)
    {
        using var call = new Call();
        return call.Own(call.Result(make));
    }

    public static implicit operator NDArray(bool value) =>
        Scalar(place => Native.cv_scalar_bool(place, (byte)(value ? 1 : 0)));

    public static implicit operator NDArray(long value) =>
        Scalar(place => Native.cv_scalar_int(place, value));

    public static implicit operator NDArray(double value) =>
        Scalar(place => Native.cv_scalar_float(place, value));

    public static implicit operator NDArray(Complex value) =>
        Scalar(place => Native.cv_scalar_complex(place, value.Real, value.Imaginary));

    public static NDArray operator -(NDArray x) => Cv.Neg(x);
    public static NDArray operator !(NDArray x) => Cv.LogicalNot(x);
    public static NDArray operator ~(NDArray x) => Cv.BitwiseNot(x);
    public static NDArray operator +(NDArray a, NDArray b) => Cv.Add(a, b);
    public static NDArray operator -(NDArray a, NDArray b) => Cv.Sub(a, b);
    public static NDArray operator *(NDArray a, NDArray b) => Cv.Mul(a, b);
    public static NDArray operator /(NDArray a, NDArray b) => Cv.Div(a, b);
    public static NDArray operator %(NDArray a, NDArray b) => Cv.Fmod(a, b);
    public static NDArray operator &(NDArray a, NDArray b) => Cv.BitwiseAnd(a, b);
    public static NDArray operator |(NDArray a, NDArray b) => Cv.BitwiseOr(a, b);
    public static NDArray operator ^(NDArray a, NDArray b) => Cv.BitwiseXor(a, b);
    public static NDArray operator <(NDArray a, NDArray b) => Cv.Lt(a, b);
    public static NDArray operator >(NDArray a, NDArray b) => Cv.Gt(a, b);
    public static NDArray operator <=(NDArray a, NDArray b) => Cv.Le(a, b);
    public static NDArray operator >=(NDArray a, NDArray b) => Cv.Ge(a, b);
}
