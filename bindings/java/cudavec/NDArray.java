package cudavec;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;

/**
 * An array on one device. Operations give new arrays at once, and run fused when values are needed.
 */
public final class NDArray extends Methods implements AutoCloseable {
    final Handle handle;

    NDArray(long address) {
        handle = new Handle(this, address, "cv_release");
    }

    /** Lets go of the memory now, and not when the collector finds the array. */
    @Override
    public void close() {
        handle.close();
    }

    public int rank() {
        return (int) Cv.ndim(this);
    }

    public long size() {
        return Cv.numel(this);
    }

    public DType dtype() {
        return Cv.dtypeOf(this);
    }

    public Device device() {
        return Cv.deviceOf(this);
    }

    public long[] shape() {
        try (Call call = new Call()) {
            long start = Native.call(long.class, "cv_shape", call.in(this));
            return Call.MEMORY.asSlice(start, 8L * rank()).toArray(ValueLayout.JAVA_LONG);
        }
    }

    /** A view, unless a subscript is an array. */
    public NDArray get(Subscript... subscripts) {
        try (Call call = new Call()) {
            long list = Subscript.list(call, subscripts), count = subscripts.length;
            return call.own(call.result("cv_index", call.in(this), list, count, 0));
        }
    }

    public NDArray get(long... positions) {
        return get(Arrays.stream(positions).mapToObj(Subscript::at).toArray(Subscript[]::new));
    }

    /** Writes `source`, broadcast and cast, to what `get` would read. */
    public void set(NDArray source, Subscript... subscripts) {
        try (Call call = new Call()) {
            long list = Subscript.list(call, subscripts), count = subscripts.length;
            Native.run("cv_index_assign", call.in(this), list, count, call.in(source), false, 0);
        }
    }

    // ---- Numbers, which take the type and the device of the array beside them ----

    private static NDArray made(String function, Object... values) {
        try (Call call = new Call()) {
            return call.own(call.result(function, values));
        }
    }

    public static NDArray scalar(boolean value) {
        return made("cv_scalar_bool", value);
    }

    public static NDArray scalar(long value) {
        return made("cv_scalar_int", value);
    }

    public static NDArray scalar(double value) {
        return made("cv_scalar_float", value);
    }

    public static NDArray scalar(double real, double imaginary) {
        return made("cv_scalar_complex", real, imaginary);
    }

    // ---- From the host: copies in row-major order, which without a shape are vectors ----

    public static NDArray of(MemorySegment data, DType dtype, Device device, long... shape) {
        try (Call call = new Call()) {
            long bytes = data.byteSize(), start = call.allocate(bytes).copyFrom(data).address();
            long[] extents = shape.length > 0 ? shape : new long[] {bytes / Math.max(Cv.dtypeSize(dtype), 1)};
            long list = call.list(extents), count = extents.length;
            return made("cv_from_host", start, bytes, list, count, dtype.number(), 0, device.number());
        }
    }

    public static NDArray of(double[] values, long... shape) {
        return of(MemorySegment.ofArray(values), DType.FLOAT64, Device.DEFAULT, shape);
    }

    public static NDArray of(float[] values, long... shape) {
        return of(MemorySegment.ofArray(values), DType.FLOAT32, Device.DEFAULT, shape);
    }

    public static NDArray of(long[] values, long... shape) {
        return of(MemorySegment.ofArray(values), DType.INT64, Device.DEFAULT, shape);
    }

    public static NDArray of(int[] values, long... shape) {
        return of(MemorySegment.ofArray(values), DType.INT32, Device.DEFAULT, shape);
    }

    /** The bytes count as unsigned, as in an image. */
    public static NDArray of(byte[] values, long... shape) {
        return of(MemorySegment.ofArray(values), DType.UINT8, Device.DEFAULT, shape);
    }

    // ---- To the host: all the values, cast, in row-major order ----

    public void copyTo(MemorySegment destination, DType dtype) {
        try (Call call = new Call(); NDArray cast = dtype == dtype() ? null : cast(dtype)) {
            MemorySegment data = call.allocate(destination.byteSize());
            Native.run("cv_to_host", data.address(), data.byteSize(), call.in(cast == null ? this : cast), 0);
            destination.copyFrom(data);
        }
    }

    public double[] toDoubleArray() {
        double[] values = new double[Math.toIntExact(size())];
        copyTo(MemorySegment.ofArray(values), DType.FLOAT64);
        return values;
    }

    public float[] toFloatArray() {
        float[] values = new float[Math.toIntExact(size())];
        copyTo(MemorySegment.ofArray(values), DType.FLOAT32);
        return values;
    }

    public long[] toLongArray() {
        long[] values = new long[Math.toIntExact(size())];
        copyTo(MemorySegment.ofArray(values), DType.INT64);
        return values;
    }

    public int[] toIntArray() {
        int[] values = new int[Math.toIntExact(size())];
        copyTo(MemorySegment.ofArray(values), DType.INT32);
        return values;
    }

    public byte[] toByteArray() {
        byte[] values = new byte[Math.toIntExact(size())];
        copyTo(MemorySegment.ofArray(values), DType.UINT8);
        return values;
    }

    /** The value of an array of one element, as are the next two. */
    public double toDouble() {
        return Cv.itemFloat(this);
    }

    public long toLong() {
        return Cv.itemInt(this);
    }

    public boolean toBoolean() {
        return Cv.itemBool(this);
    }

    @Override
    public String toString() {
        try (Call call = new Call()) {
            return call.textResult("cv_to_text", call.in(this));
        }
    }
}
