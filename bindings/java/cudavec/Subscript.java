package cudavec;

import java.util.Arrays;
import java.util.stream.LongStream;

/** One subscript. Negative positions count from the end of the axis. */
public final class Subscript {
    private enum Form { ALL, POSITION, RANGE, SLICE, ARRAY, NEW_AXIS, ELLIPSIS }

    /** As an end of a slice, it is past that of any axis; its negative is before the start. */
    public static final long END = 1L << 62;
    public static final Subscript ALL = new Subscript(Form.ALL, 0, 0, 0, null);
    public static final Subscript NEW_AXIS = new Subscript(Form.NEW_AXIS, 0, 0, 0, null);
    /** Every axis that the other subscripts leave. */
    public static final Subscript ELLIPSIS = new Subscript(Form.ELLIPSIS, 0, 0, 0, null);

    private final Form form;
    private final long start, stop, step;
    private final NDArray array;

    private Subscript(Form form, long start, long stop, long step, NDArray array) {
        this.form = form;
        this.start = Math.clamp(start, -END, END);
        this.stop = Math.clamp(stop, -END, END);
        this.step = Math.clamp(step, -END, END);
        this.array = array;
    }

    public static Subscript at(long position) {
        return new Subscript(Form.POSITION, position, 0, 0, null);
    }

    /** By an array of positions, or a mask of bool. */
    public static Subscript at(NDArray positions) {
        return new Subscript(Form.ARRAY, 0, 0, 0, positions);
    }

    /** From `start` up to, and without, `stop`. */
    public static Subscript slice(long start, long stop) {
        return slice(start, stop, 1);
    }

    public static Subscript slice(long start, long stop, long step) {
        return new Subscript(Form.SLICE, start, stop, step, null);
    }

    /** As a list of cv_subscript, which has five words. */
    static long list(Call call, Subscript[] subscripts) {
        return call.list(Arrays.stream(subscripts).flatMapToLong(it -> it.words(call)).toArray());
    }

    private LongStream words(Call call) {
        return LongStream.of(form.ordinal(), start, stop, step, form == Form.ARRAY ? call.in(array) : 0);
    }
}
