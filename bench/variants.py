"""The steps' formulas along other axes and at other shapes and types, to look for cliffs."""

import dataclasses
import math

import formulas as f
from steps import Input, Step, f16, f32, f64, make_steps, shrinkers, step

# A cliff shows in a short batch too.
BATCH_MS = 10
# The steps that our own kernels run, and whose peers' temporaries fit at ten times the size.
ENLARGED = (1, 2, 3, 4, 6, 9, 10, 11, 12, 13, 14, 17, 20, 21)


def tenfold(base: Step) -> Step:
    """Its largest inputs have ten times the rows. Several of these would not fit side by side."""
    largest = max(base.shapes, key=math.prod)
    inputs = [
        dataclasses.replace(it, shape=(10 * it.shape[0], *it.shape[1:]))
        if it.shape[0] == largest[0] and len(it.shape) == len(largest)
        else it
        for it in base.inputs
    ]
    larger = step(f"tenfold {base.title}", base.work, *inputs, **base.options)
    return dataclasses.replace(larger, unwarmed=("cudavec", "torch", "compiled", "cupy", "jax"))


def make_variants(shrink: int) -> dict[str, Step]:
    n, n2, n3 = shrinkers(shrink)

    def norm(title: str, x: Input, *gains: int, **options: f.Axes) -> Step:
        return step(title, f.layer_norm, x, *[Input(gains, x.dtype)] * 2, **options)

    def nearest(points: int, coordinates: int) -> Step:
        title = f"nearest centre, {coordinates} coordinates"
        return step(title, f.nearest, f32(n(points), coordinates), f32(64, coordinates))

    def products(count: int, side: int, dtype: str = "float32") -> Step:
        return step(
            f"{side}x{side} products", f.product, *[Input((n(count), side, side), dtype)] * 2
        )

    def solves(count: int, side: int) -> Step:
        title = f"{side}x{side} solves"
        return step(title, f.solve, f64(n(count), side, side), f64(n(count), side, 1))

    square, cube = f32(n2(8192), n2(8192)), f32(n3(512), n3(512), n3(256))
    heads = f16(n2(256), n2(4096), 128)
    tall, bodies = n(2**20), n2(8192)
    # fmt: off
    variants = [
        step("softmax, first axis", f.softmax, f32(n2(4096), n2(32768)), axes=-2),
        step("softmax, middle axis", f.softmax, f32(n2(128), 256, n2(4096)), axes=-2),
        step("softmax, two axes", f.softmax, f32(n(32768), 56, 56), axes=(-2, -1)),
        step("softmax, rows of 3", f.softmax, f32(n(2**25), 3)),
        step("softmax, rows of 100", f.softmax, f32(tall, 100)),
        step("softmax, rows of 1001", f.softmax, f32(n(131072), 1001)),
        step("softmax, rows of 8195", f.softmax, f32(n(16384), 8195)),
        step("softmax, rows of 50257", f.softmax, f32(n(2048), 50257)),
        step("softmax, rows of 50257", f.softmax, f16(n(4096), 50257)),
        step("softmax, one row of 2^26", f.softmax, f32(1, n(2**26))),
        step("softmax, rows of 4096", f.softmax, f16(n(65536), 4096)),
        norm("layer norm, first axis", f32(1024, n(131072)), 1024, 1, axes=-2),
        norm("layer norm, middle axis", f32(n2(64), 384, n2(4096)), 384, 1, axes=-2),
        norm("group norm", f32(n3(64), 32, 8, n3(64), n3(64)), 32, 8, 1, 1, axes=(-3, -2, -1)),
        norm("batch norm", f32(n3(128), 256, n3(56), n3(56)), 256, 1, 1, axes=(-4, -2, -1)),
        norm("layer norm, rows of 6", f32(n(2**24), 6), 6),
        norm("layer norm, rows of 384", f16(n(2**19), 384), 384),
        norm("layer norm, rows of 12001", f32(n(8192), 12001), 12001),
        norm("layer norm, rows of 2^20", f32(n2(128), n2(2**20)), n2(2**20)),
        norm("layer norm, rows of 1024", f64(n(65536), 1024), 1024),
        step("residual + RMS, rows of 4095", f.residual_norm, *[f16(n(32768), 4095)] * 2,
             f16(4095)),
        step("standardise 3 columns", f.standardise, f32(n(2**25), 3)),
        step("standardise 100 columns", f.standardise, f32(tall, 100)),
        step("statistics of rows of 1001", f.statistics, f32(n(2**18), 1001), axes=-1),
        step("statistics of rows of 6", f.statistics, f32(n(2**24), 6), axes=-1),
        step("statistics of 384 columns", f.statistics, f32(n(2**19), 384), axes=-2),
        # These and n-body move little, and have about as many terms as S6 and S7.
        nearest(2**23, 2),
        nearest(2**21, 6),
        nearest(2**19, 32),
        nearest(2**15, 384),
        step("n-body in 2-D", f.n_body, f32(bodies, 2), f32(bodies)),
        step("n-body", f.n_body, f64(bodies, 3), f64(bodies)),
        step("n-body with potential", f.n_body, f32(bodies, 3), f32(bodies), potential=True),
        step("Game of Life, odd sides", f.life, Input((n2(16383), n2(16387)), "uint8", 2)),
        step("diffusion, constant padding", f.diffusion, square, mode="constant"),
        step("diffusion, reflect padding", f.diffusion, square, mode="reflect"),
        step("diffusion in 3-D", f.diffusion, cube),
        step("diffusion, rows of 4095", f.diffusion, f64(n2(16384), n2(4095))),
        step("Gray-Scott in 3-D", f.gray_scott, cube, cube),
        step("Gray-Scott, rows of 1001", f.gray_scott, *[f32(n(65536), 1001)] * 2),
        step("Adam update, odd length", f.adam, *[f64(n(2**25) - 1)] * 4),
        step("rotary, interleaved pairs", f.rotary_pairs, heads, *[f16(n2(4096), 64)] * 2),
        step("rotary, rotate-half", f.rotate_half, heads, *[f16(n2(4096), 128)] * 2),
        step("join of 3, 100 and 25 columns", f.join, f32(tall, 3), f32(tall, 100), f32(tall, 25)),
        step("join of unequal vectors", f.join, f32(n(2**26) + 1), f32(1001), f32(n(2**25))),
        step("Mandelbrot, 16 steps", f.mandelbrot, *[f64(n2(4096), n2(8192))] * 2),
        products(2**24, 2),
        products(2**21, 4, "float64"),
        products(2**20, 8),
        solves(2**23, 2),
        solves(2**22, 3),
        solves(2**20, 8),
        step("softmax down odd columns of 33", f.softmax, f16(33, n(2**22) - 1), axes=-2),
        step("softmax down odd columns of 4097", f.softmax, f16(n2(4096) + 1, n2(32768) - 1),
             axes=-2),
        norm("layer norm down odd columns of 257", f32(257, n(2**18) - 1), 257, 1, axes=-2),
    ]
    # fmt: on
    steps = make_steps(shrink)
    variants += [tenfold(steps[f"S{number}"]) for number in ENLARGED]
    return {
        f"V{number}": dataclasses.replace(it, batch_ms=BATCH_MS)
        for number, it in enumerate(variants, start=1)
    }
