package cudavec;

/** Frees the arrays that this thread makes until it is closed, but for those kept. */
public final class Scope implements AutoCloseable {
    private long number;

    public Scope() {
        number = Cv.scopeBegin();
    }

    /** Lets an array outlive this scope. */
    public NDArray keep(NDArray array) {
        if (number == 0) throw new IllegalStateException("the scope is closed");
        Cv.scopeKeep(number, array);
        return array;
    }

    @Override
    public void close() {
        if (number != 0) Cv.scopeEnd(number);
        number = 0;
    }
}
