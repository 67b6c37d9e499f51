package cudavec;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** The library's functions. Those whose first argument is an array are its methods too. */
public final class Cv extends Operations {
    public record ValueAndGrad(NDArray value, NDArray[] gradients) {}

    private Cv() {}

    /** A function that means what f does, but runs f only once for each signature. */
    public static CompiledFunction compile(UnaryOperator<NDArray[]> f) {
        return new CompiledFunction(f);
    }

    /** The value of f, which is one real number, and its gradient for each array. */
    public static ValueAndGrad valueAndGrad(Function<NDArray[], NDArray> f, NDArray... at) {
        try (Call call = new Call()) {
            long count = at.length, places = call.places(count);
            long tape = call.result("cv_tape_begin", places, call.list(at), count);
            try {
                NDArray value = f.apply(call.own(places, count));
                if (value.size() != 1 || dtypeKind(value.dtype()) != Kind.FLOAT) {
                    throw new IllegalArgumentException("f must give an array of one real float");
                }
                Native.runOnce("cv_tape_end", tape, call.list(value), 1L);
                long weights = call.list(NDArray.scalar(1));
                Native.runOnce("cv_tape_gradients", places, count, tape, weights, 1L, true);
                return new ValueAndGrad(value, call.own(places, count));
            } finally {
                Native.call(void.class, "cv_tape_free", tape);
            }
        }
    }

    public static NDArray[] grad(Function<NDArray[], NDArray> f, NDArray... at) {
        return valueAndGrad(f, at).gradients();
    }

    /** The kernels that would compute these arrays, as text for people. */
    public static String explain(NDArray... arrays) {
        try (Call call = new Call()) {
            return call.textResult("cv_explain", call.list(arrays), (long) arrays.length);
        }
    }

    /** Every tensor of a safetensors file, by name. */
    public static Map<String, NDArray> loadSafetensors(String path, Device device) {
        byte[] listed = listSafetensors(path).names().toByteArray();
        String[] parts = new String(listed, StandardCharsets.UTF_8).split("\0", -1);
        String[] names = Arrays.copyOf(parts, parts.length - 1);
        NDArray[] arrays = loadSafetensors(path, names, device);
        Map<String, NDArray> tensors = new LinkedHashMap<>();
        for (int i = 0; i < names.length; i++) tensors.put(names[i], arrays[i]);
        return tensors;
    }
}
