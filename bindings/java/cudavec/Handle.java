package cudavec;

import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Owns an object of the library, until it is closed or its owner is collected. It is not freed
 * while a call uses it.
 */
final class Handle extends PhantomReference<Object> {
    private static final int NONE = 0, YOUNG = 1, FULL = 2;
    private static final Set<Handle> OPEN = ConcurrentHashMap.newKeySet();
    private static final ReferenceQueue<Object> DEAD = new ReferenceQueue<>();
    private static final long POLICY = newPolicy();
    private static volatile long heap; // in use after the last collection

    private final long address;
    private final String free;
    private final AtomicInteger users = new AtomicInteger(1); // the owner is one

    Handle(Object owner, long address, String free) {
        super(owner, DEAD);
        this.address = address;
        this.free = free;
        OPEN.add(this);
    }

    long acquire() {
        if (users.getAndUpdate(count -> count > 0 ? count + 1 : 0) == 0) {
            throw new IllegalStateException("the array is closed");
        }
        return address;
    }

    void release() {
        if (users.decrementAndGet() == 0) Native.call(void.class, free, address);
    }

    void close() {
        if (OPEN.remove(this)) release();
    }

    private static long newPolicy() {
        try (Call call = new Call()) {
            return call.result("cv_gc_new");
        }
    }

    /** Collects if the library says that it is time, after a call on this array. */
    static void watch(long array) {
        for (Reference<?> dead; (dead = DEAD.poll()) != null;) ((Handle) dead).close();
        int due = Native.call(int.class, "cv_gc_due", POLICY, array, (long) OPEN.size());
        // Java cannot be asked for a young collection.
        if (due == FULL || due == YOUNG && report(NONE) == FULL) collect();
    }

    static void collect() {
        System.gc();
        // The queue fills a little later, on another thread.
        for (Handle handle : OPEN) {
            if (handle.refersTo(null)) handle.close();
        }
        heap = Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
        report(FULL);
    }

    private static int report(int kind) {
        return Native.call(int.class, "cv_gc_done", POLICY, kind, (long) OPEN.size(), heap);
    }
}
