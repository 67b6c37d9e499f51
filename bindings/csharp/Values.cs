using System.Collections;
using System.Runtime.CompilerServices;

namespace CudaVec;

/// <summary>The CPU or a GPU. Its <c>default</c> is the library's default device.</summary>
public readonly record struct Device
{
    const int Default = -2;
    readonly int pastDefault;

    Device(int number) => pastDefault = number - Default;

    public static Device Cpu { get; } = new(-1);

    public static Device Gpu(int number = 0)
    {
        ArgumentOutOfRangeException.ThrowIfNegative(number);
        return new(number);
    }

    internal int Number => pastDefault + Default;

    internal static Device Of(int number) => new(number);

    public override string ToString() =>
        Number >= 0 ? $"cuda:{Number}" : Number == Default ? "default" : "cpu";
}

/// <summary>Extents or axes: one number, or a list such as <c>[2, 3]</c>.</summary>
[CollectionBuilder(typeof(Dims), nameof(Of))]
public readonly struct Dims : IEnumerable<long>
{
    readonly long[]? values;

    Dims(long[] values) => this.values = values;

    public static Dims Of(ReadOnlySpan<long> values) => new(values.ToArray());

    public static implicit operator Dims(long value) => new([value]);

    public static implicit operator Dims(long[] values) => Of(values);

    internal bool IsGiven => values is not null;

    internal long[] Or(params long[] usual) => values ?? usual;

    public IEnumerator<long> GetEnumerator() => Or().AsEnumerable().GetEnumerator();

    IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();
}

/// <summary>One subscript: a position, a range, or an array of positions or of bool.</summary>
public readonly struct Subscript
{
    enum Kind { All, Position, Range, Slice, Array, NewAxis, Ellipsis }

    const long Far = 1L << 62;
    readonly Kind kind;
    readonly long start, stop, step;
    readonly NDArray? array;

    Subscript(Kind kind, long start = 0, long stop = 0, long step = 0, NDArray? array = null) =>
        (this.kind, this.start, this.stop, this.step, this.array) = (kind, start, stop, step, array);

    public static Subscript NewAxis { get; } = new(Kind.NewAxis);

    /// <summary>Every axis that the other subscripts leave.</summary>
    public static Subscript Ellipsis { get; } = new(Kind.Ellipsis);

    /// <summary>Python's start:stop:step, where negative ends count from the axis's end.</summary>
    public static Subscript Slice(long? start = null, long? stop = null, long step = 1)
    {
        long end = step > 0 ? Far : -Far;
        return new(Kind.Slice, Clipped(start ?? -end), Clipped(stop ?? end), Clipped(step));
    }

    static long Clipped(long value) => Math.Clamp(value, -Far, Far);

    static long Counted(Index index) =>
        !index.IsFromEnd ? index.Value : index.Value == 0 ? Far : -index.Value;

    public static implicit operator Subscript(long position) => new(Kind.Position, Clipped(position));

    public static implicit operator Subscript(Index index) => Counted(index);

    public static implicit operator Subscript(Range range) =>
        Slice(Counted(range.Start), Counted(range.End));

    public static implicit operator Subscript(NDArray array) => new(Kind.Array, array: array);

    /// <summary>As a list of cv_subscript, which has five words.</summary>
    internal static nint List(Call call, Subscript[] subscripts) => call.List<long>([
        .. subscripts.SelectMany(it => new[]
        {
            (long)it.kind, it.start, it.stop, it.step, it.kind == Kind.Array ? call.In(it.array!) : 0,
        }),
    ]);
}

/// <summary>Frees the arrays that this thread makes until it is disposed, but for those kept.</summary>
public sealed class Scope : IDisposable
{
    long number = Cv.ScopeBegin();

    /// <summary>Lets an array outlive this scope.</summary>
    public NDArray Keep(NDArray array)
    {
        ObjectDisposedException.ThrowIf(number == 0, this);
        Cv.ScopeKeep(number, array);
        return array;
    }

    public void Dispose()
    {
        if (number != 0)
            Cv.ScopeEnd(number);
        number = 0;
    }
}
