// A small network learns three arms of a spiral. Each step is one compiled function.
using CudaVec;

const int Points = 300, Hidden = 32;
Cv.ManualSeed(1);
NDArray labels = Cv.Arange(0, Points, 1) % 3;
NDArray radius = Cv.Linspace(0.1, 1, Points, dtype: DType.Float32);
NDArray angle = 2.1 * labels.Cast(DType.Float32) + 4 * radius;
NDArray points = Cv.Stack([radius * angle.Cos(), radius * angle.Sin()], 1);

NDArray[] weights =
[
    Cv.Randn([Hidden, 2], DType.Float32), Cv.Zeros(Hidden, DType.Float32),
    0.1 * Cv.Randn([3, Hidden], DType.Float32), Cv.Zeros(3, DType.Float32),
];
NDArray[] means = [.. weights.Select(w => w.ZerosLike())];
NDArray[] squares = [.. weights.Select(w => w.ZerosLike())];
NDArray steps = Cv.Zeros([], DType.Int64);

static NDArray Scores(NDArray[] w, NDArray x) => x.Linear(w[0], w[1]).Relu().Linear(w[2], w[3]);

using var step = Cv.Compile(batch =>
{
    var (loss, gradients) = Cv.ValueAndGrad(w => Scores(w, batch[0]).CrossEntropy(batch[1]), weights);
    Cv.AdamwStep(weights, means, squares, gradients, steps, 0.03, 0.9, 0.999, 1e-8, 0, 0);
    return [loss];
});

for (int i = 0; i <= 300; i++)
{
    using NDArray loss = step.Invoke(points, labels)[0];
    if (i % 100 == 0)
        Console.WriteLine($"step {i}: loss {loss.Item<float>():F3}");
}
Console.WriteLine($"{Scores(weights, points).Argmax(1).Eq(labels).Sum().Item<long>()} of {Points} right");
