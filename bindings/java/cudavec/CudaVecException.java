package cudavec;

/** A call of the library failed, and had no effect. */
public final class CudaVecException extends RuntimeException {
    private static final long serialVersionUID = 1;
    private final Status status;

    CudaVecException(Status status, String message) {
        super(message);
        this.status = status;
    }

    public Status status() {
        return status;
    }
}
