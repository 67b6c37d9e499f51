package cudavec;

/** The CPU or a GPU, by the library's number for it. */
public record Device(int number) {
    /** Whichever is the library's default device at the time of a call. */
    public static final Device DEFAULT = new Device(-2);
    public static final Device CPU = new Device(-1);

    public static Device gpu(int number) {
        if (number < 0) throw new IllegalArgumentException("GPUs count from 0, not " + number);
        return new Device(number);
    }

    @Override
    public String toString() {
        return number >= 0 ? "cuda:" + number : number == -1 ? "cpu" : "default";
    }
}
