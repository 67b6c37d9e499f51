using System.Numerics;
using CudaVec;

static void Check(bool holds, [System.Runtime.CompilerServices.CallerLineNumber] int line = 0)
{
    if (!holds)
        throw new Exception($"the check in line {line} failed");
}

static bool Is(NDArray x, params double[] values) => x.ToArray<double>().SequenceEqual(values);

static T Throws<T>(Action action) where T : Exception
{
    try { action(); }
    catch (T error) { return error; }
    throw new Exception($"no {typeof(T).Name} was thrown");
}

static void CollectAll()
{
    GC.Collect();
    GC.WaitForPendingFinalizers();
}

// Values, types and defaults
NDArray m = NDArray.From(new[,] { { 1f, 2, 3 }, { 4, 5, 6 } });
Check(m.Shape is [2, 3] && m.Rank == 2 && m.Size == 6 && m.Device == Cv.DefaultDevice());
Check((m * 2.5 + 1).DType == DType.Float32 && Is(1 - m % 2, 0, 1, 0, 1, 0, 1));
Check(Is(m.Sum(), 21) && Is(m.Sum(0), 5, 7, 9) && m.Sum([], keepdim: true).Size == 6);
Check(Is(m.Topk(1).Positions, 2, 2) && Is(m.Split([1, 2], 1)[1], 2, 3, 5, 6));
Check(Is(m[0].Pad([1, 0], PadMode.Edge), 1, 1, 2, 3) && Is(m[0].Clamp(high: 2), 1, 2, 2));
Check(Is(m.Reshape([1, 1, 2, 3]).Conv2d(Cv.Ones([1, 1, 2, 2], DType.Float32)), 12, 16));
Check(Is(Cv.Einsum("ij,ij->i", m, m), 14, 77) && m.Equal(m) && m.ToString().Contains("float32"));
Check((m[0, 1] * Complex.ImaginaryOne).Item<Complex>() == new Complex(0, 2));
Check(NDArray.From([long.MaxValue]).Item<long>() == long.MaxValue && NDArray.From<int>([]).Size == 0);
Check(NDArray.From([true, false], device: Device.Cpu).ToArray<bool>() is [true, false]);
Check(Cv.Explain(m.Exp().Sum()).Contains("kernel"));

// Subscripts
Check(Is(m[^1, 1..], 5, 6) && Is(m[.., -1], 3, 6) && Is(m[m > 4], 5, 6) && Is(m[0, ..^1], 1, 2));
Check(Is(m[0, Subscript.Slice(step: -2)], 3, 1) && m[Subscript.Ellipsis, Subscript.NewAxis].Rank == 3);
NDArray written = m.Clone();
written[1][NDArray.From([0, 2])] = 0;
written[0] += 1;
Check(Is(written, 2, 3, 4, 0, 5, 0));

// Files
Cv.SaveSafetensors("ä.safetensors", [m], ["maß"], []);
Check(Cv.LoadSafetensors("ä.safetensors")["maß"].Equal(m));

// Errors
Check(Throws<CudaVecException>(() => m.Matmul(m)) is { Status: Status.ShapeError, Message.Length: > 20 });
Throws<CudaVecException>(() => _ = m[^0]);
Throws<CudaVecException>(() => m.CopyTo<float>(new float[5]));
Throws<ArgumentException>(() => Cv.AssignAll([m, written], m));
Throws<ArgumentNullException>(() => m.Add(null!));
Throws<ArgumentException>(() => Cv.Grad(xs => xs[0], m));
written.Dispose();
written.Dispose();
Throws<ObjectDisposedException>(() => written.Sum());

// An exception in a callback arrives as it is, and the library works afterwards.
var mine = new FormatException();
Check(Throws<FormatException>(() => Cv.Grad(_ => throw mine, m)) == mine);
Check(Throws<FormatException>(() => Cv.Compile(xs => Cv.Grad(_ => throw mine, xs)).Invoke(m)) == mine);
Throws<CudaVecException>(() => Cv.Compile(xs => [xs[0].Sum().Item<double>()]).Invoke(m));
Check(!Cv.IsTracing() && Is(Cv.Grad(xs => (xs[0] * xs[0]).Sum(), m[0])[0], 2, 4, 6));

// A function is recorded once for each signature, even if the collector runs inside it.
int recordings = 0;
using var cubed = Cv.Compile(xs => Cv.Grad(ws =>
{
    NDArray square = (ws[0] + 0) * ws[0].Clone();
    recordings++;
    CollectAll();
    return (square * ws[0]).Sum();
}, xs));
Check(Is(cubed.Invoke(m[0] + 0)[0], 3, 12, 27) && Is(cubed.Invoke(m[1] + 0)[0], 48, 75, 108));
Check(recordings == 1 && Is(cubed.Invoke(m[0, ..1] + 0)[0], 3) && recordings == 2);

// Scopes
NDArray kept, lost;
using (var scope = new Scope())
    (kept, lost) = (scope.Keep(m + 1), m + 2);
Check(Is(kept[0], 2, 3, 4));
Throws<CudaVecException>(() => lost.Sum());

// Threads share an array and a function, while another collects, disposes and forgets programs.
NDArray shared = Cv.Ones(1000);
using var doubled = Cv.Compile(xs => [(xs[0] * 2).Sum()]);
Task[] tasks = [.. Enumerable.Range(0, 3).Select(_ => Task.Run(() =>
{
    for (int i = 0; i < 500; i++)
    {
        try { Check(Is(doubled.Invoke(shared + 1)[0], 4000)); }
        catch (ObjectDisposedException error) when (error.ObjectName is not null) { }
    }
}))];
while (!Task.WaitAll(tasks, 1))
{
    Interlocked.Exchange(ref shared, Cv.Ones(1000)).Dispose();
    doubled.Dispose();
    CollectAll();
}

// Temporaries that nobody disposes
const long Bytes = 16 << 20;
static void MakeGarbage() => Cv.Eval(Cv.Empty(Bytes, DType.Uint8));
Cv.ResetMemoryPeak(default);
for (int i = 0; i < 2000; i++)
    MakeGarbage();
long allowed = m.Device == Device.Cpu ? 8 * Bytes : 1L << 30;
Check(Cv.MemoryPeak(default) is >= Bytes and var peak && peak <= allowed);
Cv.SetMemoryLimit(default, Cv.MemoryInUse(default) + Bytes * 3 / 2);
for (int i = 0; i < 20; i++)
    MakeGarbage();
Console.WriteLine($"passed, with a peak of {Cv.MemoryPeak(default) / Bytes} arrays");
