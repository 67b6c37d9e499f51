import static cudavec.NDArray.scalar;
import static cudavec.Subscript.*;

import cudavec.*;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;

public class Checks {
    static final NDArray m = NDArray.of(new float[] {1, 2, 3, 4, 5, 6}, 2, 3);

    static void check(boolean holds) {
        if (!holds) throw new AssertionError();
    }

    static boolean is(NDArray x, double... values) {
        return Arrays.equals(x.toDoubleArray(), values);
    }

    static <T> T raises(Class<T> kind, Runnable action) {
        try {
            action.run();
        } catch (RuntimeException error) {
            return kind.cast(error);
        }
        throw new AssertionError("no " + kind + " was thrown");
    }

    static void values() {
        check(Arrays.equals(m.shape(), new long[] {2, 3}) && m.device().equals(Cv.defaultDevice()));
        check(m.mul(2.5).dtype() == DType.FLOAT32 && is(scalar(1).sub(m.fmod(2)), 0, 1, 0, 1, 0, 1));
        check(is(m.sum(), 21) && is(m.sum(0), 5, 7, 9) && m.sum(1, true).rank() == 2 && m.sum(null, true).size() == 1);
        check(is(m.topk(1).positions(), 2, 2) && is(m.split(new long[] {1, 2}, 1)[1], 2, 3, 5, 6));
        check(is(m.get(0).pad(new long[] {1, 0}, PadMode.EDGE), 1, 1, 2, 3));
        check(is(m.get(0).clamp(null, scalar(2)), 1, 2, 2));
        check(is(m.reshape(1, 1, 2, 3).conv2d(Cv.ones(1, 1, 2, 2).cast(DType.FLOAT32)), 12, 16));
        check(is(Cv.einsum("ij,ij->i", m, m), 14, 77) && m.equal(m) && m.toString().contains("float32"));
        check(is(m.get(0, 1).mul(scalar(0, 1)).imag(), 2) && m.gt(0).all().toBoolean());
        check(NDArray.of(new long[] {Long.MAX_VALUE}).toLong() == Long.MAX_VALUE && NDArray.of(new int[0]).size() == 0);
        check(NDArray.of(new byte[] {-1}).toIntArray()[0] == 255 && m.sum().shape().length == 0);
        check(Cv.explain(m.exp().sum()).contains("kernel"));
        Cv.saveSafetensors("ä.safetensors", new NDArray[] {m}, new String[] {"maß"}, new String[0]);
        check(Cv.loadSafetensors("ä.safetensors", Device.DEFAULT).get("maß").equal(m));
    }

    static void subscripts() {
        check(is(m.get(at(-1), slice(1, END)), 5, 6) && is(m.get(ALL, at(-1)), 3, 6) && is(m.get(at(m.gt(4))), 5, 6));
        check(is(m.get(at(0), slice(END, -END, -2)), 3, 1) && m.get(ELLIPSIS, NEW_AXIS).rank() == 3);
        NDArray written = m.clone();
        written.get(1).set(scalar(0), at(NDArray.of(new int[] {0, 2})));
        written.get(0).assign(9);
        check(is(written, 9, 9, 9, 0, 5, 0));
    }

    static void errors() {
        check(raises(CudaVecException.class, () -> m.matmul(m)).status() == Status.SHAPE_ERROR);
        raises(CudaVecException.class, () -> NDArray.of(new int[5], 2, 3));
        raises(IllegalArgumentException.class, () -> Cv.assignAll(new NDArray[] {m, m}, new NDArray[] {m}));
        raises(NullPointerException.class, () -> m.add(null));
        raises(IllegalArgumentException.class, () -> Cv.grad(xs -> xs[0], m));
        NDArray closed = m.clone();
        closed.close();
        closed.close();
        raises(IllegalStateException.class, closed::sum);
    }

    static void callbacks() {
        var mine = new ArithmeticException();
        check(raises(Exception.class, () -> Cv.grad(_ -> { throw mine; }, m)) == mine);
        check(raises(Exception.class, () -> Cv.compile(xs -> Cv.grad(_ -> { throw mine; }, xs)).apply(m)) == mine);
        raises(CudaVecException.class, () -> Cv.compile(xs -> new NDArray[] {scalar(xs[0].sum().toDouble())}).apply(m));
        check(!Cv.isTracing() && is(Cv.grad(xs -> xs[0].square().sum(), m.get(0))[0], 2, 4, 6));

        var recordings = new AtomicInteger();
        var cubed = Cv.compile(xs -> Cv.grad(ws -> {
            NDArray square = ws[0].add(0).mul(ws[0].clone());
            recordings.incrementAndGet();
            System.gc();
            return square.mul(ws[0]).sum();
        }, xs));
        check(is(cubed.apply(m.get(0).add(0))[0], 3, 12, 27) && is(cubed.apply(m.get(1).add(0))[0], 48, 75, 108));
        check(recordings.get() == 1 && is(cubed.apply(Cv.ones(1))[0], 3) && recordings.get() == 2);
    }

    static void scopes() {
        NDArray kept, lost;
        try (var scope = new Scope()) {
            kept = scope.keep(m.add(1));
            lost = m.add(2);
        }
        check(is(kept.get(0), 2, 3, 4));
        raises(CudaVecException.class, lost::sum);
    }

    /** They share an array and a function, while another collects, closes and forgets programs. */
    static void threads() throws InterruptedException {
        var shared = new AtomicReference<>(Cv.ones(1000));
        var doubled = Cv.compile(xs -> new NDArray[] {xs[0].mul(2).sum()});
        Runnable work = () -> {
            for (int i = 0; i < 500; i++) {
                NDArray x;
                try {
                    x = shared.get().add(1);
                } catch (IllegalStateException closed) {
                    continue;
                }
                check(is(doubled.apply(x)[0], 4000));
            }
        };
        var all = CompletableFuture.allOf(CompletableFuture.runAsync(work), CompletableFuture.runAsync(work));
        while (!all.isDone()) {
            shared.getAndSet(Cv.ones(1000)).close();
            doubled.close();
            System.gc();
            Thread.sleep(5);
        }
        all.join();
    }

    static long temporaries() {
        long bytes = 16 << 20;
        Cv.resetMemoryPeak(Device.DEFAULT);
        for (int i = 0; i < 2000; i++) Cv.eval(Cv.empty(new long[] {bytes}, DType.UINT8));
        long peak = Cv.memoryPeak(Device.DEFAULT);
        check(peak >= bytes && peak <= (m.device().equals(Device.CPU) ? 8 * bytes : 1L << 31));
        Cv.setMemoryLimit(Device.DEFAULT, Cv.memoryInUse(Device.DEFAULT) + bytes * 3 / 2);
        for (int i = 0; i < 20; i++) Cv.eval(Cv.empty(new long[] {bytes}, DType.UINT8));
        return peak / bytes;
    }

    public static void main(String[] arguments) throws InterruptedException {
        values();
        subscripts();
        errors();
        callbacks();
        scopes();
        threads();
        System.out.println("passed, with a peak of " + temporaries() + " arrays");
    }
}
