namespace CudaVec;

/// <summary>What <see cref="Cv.Compile"/> gives. Threads may share it.</summary>
public sealed class CompiledFunction : IDisposable
{
    const int MostPrograms = 32;
    readonly Func<NDArray[], NDArray[]> f;
    readonly List<(Handle Program, int ResultCount)> programs = []; // the latest first

    internal CompiledFunction(Func<NDArray[], NDArray[]> f) => this.f = f;

    public NDArray[] Invoke(params NDArray[] arguments)
    {
        if (Cv.IsTracing())
            return f(arguments);
        using var call = new Call();
        nint given = call.List(arguments);
        var (program, count) = Find(call, given, arguments.Length) ?? Record(call, given, arguments.Length);
        nint places = call.Places(count);
        while (call.Again(Native.cv_program_run(places, count, program, given, arguments.Length))) { }
        return call.Own(places, count);
    }

    (nint, int)? Find(Call call, nint given, int count)
    {
        lock (programs)
        {
            int place = programs.FindIndex(it => Native.cv_program_accepts(call.In(it.Program), given, count) != 0);
            if (place < 0)
                return null;
            programs.Insert(0, programs[place]);
            programs.RemoveAt(place + 1);
            return (call.In(programs[0].Program), programs[0].ResultCount);
        }
    }

    (nint, int) Record(Call call, nint given, int count)
    {
        nint places = call.Places(count);
        nint program = call.Result(place => Native.cv_program_begin(place, places, given, count));
        NDArray[] outputs;
        try
        {
            outputs = f(call.Own(places, count));
            Call.Check(Native.cv_program_end(program, call.List(outputs), outputs.Length));
        }
        catch
        {
            Native.cv_program_free(program);
            throw;
        }
        var handle = new Handle(program, Native.cv_program_free);
        call.In(handle);
        lock (programs)
        {
            programs.Insert(0, (handle, outputs.Length));
            KeepOnly(MostPrograms);
        }
        return (program, outputs.Length);
    }

    void KeepOnly(int count)
    {
        for (; programs.Count > count; programs.RemoveAt(count))
            programs[count].Program.Dispose();
    }

    /// <summary>Forgets its programs, and the arrays that they keep alive.</summary>
    public void Dispose()
    {
        lock (programs)
            KeepOnly(0);
    }
}
