// A small network learns three arms of a spiral. Each step is one compiled function.
//   java --enable-native-access=ALL-UNNAMED -cp 'path/to/dist/*' Spiral.java
import static cudavec.NDArray.scalar;

import cudavec.Cv;
import cudavec.DType;
import cudavec.NDArray;
import java.util.Arrays;

public class Spiral {
    static final int POINTS = 300, HIDDEN = 32;

    static NDArray scores(NDArray[] w, NDArray x) {
        return x.linear(w[0], w[1]).relu().linear(w[2], w[3]);
    }

    static NDArray[] zerosLike(NDArray[] arrays) {
        return Arrays.stream(arrays).map(x -> x.zerosLike()).toArray(NDArray[]::new);
    }

    public static void main(String[] arguments) {
        Cv.manualSeed(1);
        Cv.setDefaultDtype(DType.FLOAT32);
        NDArray labels = Cv.arange(scalar(0), scalar(POINTS), scalar(1)).remainder(3);
        NDArray radius = Cv.linspace(scalar(0.1), scalar(1), POINTS);
        NDArray angle = labels.cast(DType.FLOAT32).mul(2.1).add(radius.mul(4));
        NDArray points = Cv.stack(new NDArray[] {radius.mul(angle.cos()), radius.mul(angle.sin())}, 1);

        NDArray[] weights = {Cv.randn(HIDDEN, 2), Cv.zeros(HIDDEN), Cv.randn(3, HIDDEN).mul(0.1), Cv.zeros(3)};
        NDArray[] means = zerosLike(weights), squares = zerosLike(weights);
        NDArray steps = Cv.zeros(new long[0], DType.INT64);

        try (var step = Cv.compile(batch -> {
            var loss = Cv.valueAndGrad(w -> scores(w, batch[0]).crossEntropy(batch[1]), weights);
            Cv.adamwStep(weights, means, squares, loss.gradients(), steps, scalar(0.03), 0.9, 0.999, 1e-8, 0, 0);
            return new NDArray[] {loss.value()};
        })) {
            for (int i = 0; i <= 300; i++) {
                try (NDArray loss = step.apply(points, labels)[0]) {
                    if (i % 100 == 0) System.out.printf("step %d: loss %.3f%n", i, loss.toDouble());
                }
            }
        }
        long right = scores(weights, points).argmax(1).eq(labels).sum().toLong();
        System.out.println(right + " of " + POINTS + " right");
    }
}
