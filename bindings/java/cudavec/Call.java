package cudavec;

import static java.lang.foreign.ValueLayout.JAVA_BOOLEAN;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** What one call of the library borrows: native memory, and handles kept open. */
final class Call implements AutoCloseable {
    static final MemorySegment MEMORY = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

    private final Arena arena = Arena.ofConfined();
    private final List<Handle> held = new ArrayList<>();
    private long watched;

    MemorySegment allocate(long bytes) {
        return arena.allocate(bytes, 16);
    }

    /** Zeroed, with 8 bytes for each. */
    long places(long count) {
        return allocate(8 * count).address();
    }

    long in(Handle handle) {
        long address = handle.acquire();
        held.add(handle);
        return address;
    }

    long in(NDArray array) {
        long address = in(array.handle);
        Reference.reachabilityFence(array);
        if (watched == 0) watched = address;
        return address;
    }

    long in(String text) {
        if (text.indexOf(0) >= 0) throw new IllegalArgumentException("a text holds a null character");
        return arena.allocateFrom(text).address();
    }

    long list(long[] values) {
        return arena.allocateFrom(JAVA_LONG, values).address();
    }

    long list(double[] values) {
        return arena.allocateFrom(JAVA_DOUBLE, values).address();
    }

    long list(NDArray... arrays) {
        return list(Arrays.stream(arrays).mapToLong(this::in).toArray());
    }

    long list(String[] texts) {
        return list(Arrays.stream(texts).mapToLong(this::in).toArray());
    }

    static long same(int... lengths) {
        for (int length : lengths) {
            if (length != lengths[0]) {
                throw new IllegalArgumentException("the lists differ in length: " + Arrays.toString(lengths));
            }
        }
        return lengths[0];
    }

    NDArray own(long address) {
        NDArray array = new NDArray(address);
        watched = in(array);
        return array;
    }

    NDArray[] own(long places, long count) {
        NDArray[] arrays = new NDArray[(int) count];
        Arrays.setAll(arrays, i -> own(longAt(places + 8L * i)));
        return arrays;
    }

    /** Runs a function whose first parameter is a place for one word, such as a handle. */
    long result(String name, Object... arguments) {
        long place = places(1);
        Object[] all = new Object[arguments.length + 1];
        all[0] = place;
        System.arraycopy(arguments, 0, all, 1, arguments.length);
        Native.run(name, all);
        return longAt(place);
    }

    String textResult(String name, Object... arguments) {
        long address = result(name, arguments);
        String text = text(address);
        Native.call(void.class, "cv_free_text", address);
        return text.stripTrailing();
    }

    static String text(long address) {
        return address == 0 ? null : MEMORY.getString(address);
    }

    static long longAt(long place) {
        return MEMORY.get(JAVA_LONG, place);
    }

    static int intAt(long place) {
        return MEMORY.get(JAVA_INT, place);
    }

    static double doubleAt(long place) {
        return MEMORY.get(JAVA_DOUBLE, place);
    }

    static boolean booleanAt(long place) {
        return MEMORY.get(JAVA_BOOLEAN, place);
    }

    @Override
    public void close() {
        if (watched != 0) Handle.watch(watched);
        held.forEach(Handle::release);
        arena.close();
    }
}
