package cudavec;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.UnaryOperator;

/** What {@link Cv#compile} gives. Threads may share it. */
public final class CompiledFunction implements AutoCloseable {
    private record Program(Handle handle, long address, long resultCount) {}

    private static final int MOST_PROGRAMS = 32;
    private final UnaryOperator<NDArray[]> f;
    private final Deque<Program> programs = new ArrayDeque<>(); // the latest first

    CompiledFunction(UnaryOperator<NDArray[]> f) {
        this.f = f;
    }

    public NDArray[] apply(NDArray... arguments) {
        if (Cv.isTracing()) return f.apply(arguments);
        try (Call call = new Call()) {
            long given = call.list(arguments), count = arguments.length;
            Program program = find(call, given, count);
            if (program == null) program = record(call, given, count);
            long places = call.places(program.resultCount);
            Native.run("cv_program_run", places, program.resultCount, program.address, given, count);
            return call.own(places, program.resultCount);
        }
    }

    private synchronized Program find(Call call, long given, long count) {
        for (Program program : programs) {
            if (Native.call(boolean.class, "cv_program_accepts", program.address, given, count)) {
                programs.remove(program);
                return use(call, program);
            }
        }
        return null;
    }

    private synchronized Program use(Call call, Program program) {
        call.in(program.handle);
        programs.addFirst(program);
        if (programs.size() > MOST_PROGRAMS) programs.removeLast().handle.close();
        return program;
    }

    private Program record(Call call, long given, long count) {
        long places = call.places(count);
        long address = call.result("cv_program_begin", places, given, count);
        Handle handle = new Handle(this, address, "cv_program_free");
        try {
            NDArray[] outputs = f.apply(call.own(places, count));
            Native.runOnce("cv_program_end", address, call.list(outputs), (long) outputs.length);
            return use(call, new Program(handle, address, outputs.length));
        } catch (Throwable error) {
            handle.close();
            throw error;
        }
    }

    /** Forgets its programs, and the arrays that they keep alive. */
    @Override
    public synchronized void close() {
        programs.forEach(program -> program.handle.close());
        programs.clear();
    }
}
