"""Random programs of what the planner fuses: folds, joins, padding, gathers, loops and many roots.

Each family has shapes that broadcast together, at sizes where the planner decides differently.
"""

import numpy as np
from programs import Program, table

FAMILIES = {
    "tiny": [(3, 4), (3, 4), (4,), (3, 1), (2, 3, 4), (4, 4), ()],
    "rows": [(260, 256), (260, 256), (256,), (260, 1)],
    "odd": [(67, 1003), (67, 1003), (1003,), (67, 1)],
    "narrow": [(22000, 3), (22000, 3), (3,), (22000, 1)],
    "wide": [(3, 24000), (3, 24000), (24000,), (3, 1)],
    "volumes": [(6, 90, 128), (6, 90, 128), (90, 1), (6, 1, 128)],
    "pairs": [(150, 1, 4), (1, 120, 4), (120, 4), (150, 120, 1)],
}
MOST_ELEMENTS = 300_000


class PlannedProgram(Program):
    length = 24

    def __init__(self, seed, family):
        self.shapes = FAMILIES[family]
        super().__init__(seed)

    def steps(self):
        steps = [self.create, self.free, self.evaluate_many, self.write, self.write_all, self.loop]
        steps += [self.join, self.pad, self.roll, self.gather, self.reshape, self.permute]
        steps += [self.view, self.halves, self.multiply, self.contest, self.wait]
        return steps + [self.combine, self.fold, self.stage] * 3

    def pick(self, fits=lambda x: True):
        return super().pick(lambda x: fits(x) and x.size <= MOST_ELEMENTS)

    def pick_with_axes(self):
        name, x = self.pick(lambda x: 0 < x.ndim < 5)
        if name is None:
            self.create()
            return self.pick_with_axes()
        return name, x, self.random.randrange(x.ndim)

    def some_axes(self, x):
        return sorted(self.random.sample(range(x.ndim), self.random.randint(1, x.ndim)))

    def combine(self):
        """Of any two that broadcast, so that small ones make large ones."""

        def meets(y):
            pairs = list(zip(x.shape[::-1], y.shape[::-1], strict=False))
            fit = all(m == n or 1 in (m, n) for m, n in pairs)
            return fit and np.prod(np.broadcast_shapes(x.shape, y.shape)) <= MOST_ELEMENTS

        a, x = self.pick()
        b, y = self.pick(meets)
        calls = {f"{a} - {b}": x - y, f"{a}:clamp(-9, 9) * {b}": np.clip(x, -9, 9) * y}
        self.define_new(*self.random.choice(list(calls.items())))

    def folded(self, a, x, axes, keep):
        arguments = f"{table(axis + 1 for axis in axes)}, {str(keep).lower()}"
        if self.dtype == "int32" and self.random.random() < 0.7:
            return f'{a}:sum({arguments}, "int32")', x.sum(tuple(axes), "int32", keepdims=keep)
        name = self.random.choice(["amax", "amin"])
        return f"{a}:{name}({arguments})", getattr(np, name)(x, tuple(axes), keepdims=keep)

    def fold(self):
        a, x, _ = self.pick_with_axes()
        self.define_new(*self.folded(a, x, self.some_axes(x), self.random.random() < 0.5))

    def stage(self):
        a, x, _ = self.pick_with_axes()
        axes = self.some_axes(x)
        for _ in range(self.random.randint(1, 3)):
            code, total = self.folded(a, x, axes, True)
            self.define_new(f"{a}:abs() - {code}", np.abs(x) - total)
            a, x = list(self.live.items())[-1]

    def contest(self):
        a, x, axis = self.pick_with_axes()
        self.define_new(f'{a}:argmax({axis + 1}):cast("{self.dtype}")', x.argmax(axis) + 1)

    def join(self):
        a, x, axis = self.pick_with_axes()
        stacks = self.random.random() < 0.4
        kept = [d for d in range(x.ndim) if stacks or d != axis]

        def fits(y):
            return y.ndim == x.ndim and all(y.shape[d] == x.shape[d] for d in kept)

        pieces = [(a, x)] + [self.pick(fits) for _ in range(self.random.randint(1, 3))]
        names, arrays = zip(*pieces, strict=True)
        name, model = ("stack", np.stack) if stacks else ("cat", np.concatenate)
        self.define_new(f"cv.{name}({table(names)}, {axis + 1})", model(arrays, axis))

    def halves(self):
        """Two parts of an axis, mixed and joined again."""
        a, x, axis = self.pick_with_axes()
        if (half := x.shape[axis] // 2) > 0:
            p, q = (f"{a}:narrow({axis + 1}, {start + 1}, {half})" for start in (0, half))
            u, v = (x.take(range(start, start + half), axis) for start in (0, half))
            code = f"cv.cat({{{p} - {q}, {p} + {q}}}, {axis + 1})"
            self.define_new(code, np.concatenate([u - v, u + v], axis))

    def pad(self):
        a, x, _ = self.pick_with_axes()
        mode = self.random.choice(["constant", "edge", "reflect", "wrap"])
        widths = [[self.random.choice([0, 0, 1, 2, 5]) for _ in "ab"] for _ in x.shape]
        if np.prod([sum(pair) + n for pair, n in zip(widths, x.shape, strict=True)]) < 10**6:
            listed = table(width for pair in widths[::-1] for width in pair)
            self.define_new(f'{a}:pad({listed}, "{mode}")', np.pad(x, widths, mode))

    def roll(self):
        a, x, _ = self.pick_with_axes()
        axes = self.some_axes(x)
        shifts = [self.random.choice([1, -1, 2, 77]) for _ in axes]
        code = f"{a}:roll({table(shifts)}, {table(axis + 1 for axis in axes)})"
        self.define_new(f"{code} - {a}", np.roll(x, shifts, axes) - x)

    def gather(self):
        a, x, axis = self.pick_with_axes()
        count = self.random.choice([1, 3, x.shape[axis]])
        self.inputs.append(self.values.integers(1, x.shape[axis] + 1, count))
        code = f"{a}:index_select({axis + 1}, inputs[{len(self.inputs)}])"
        self.define_new(code, x.take(self.inputs[-1] - 1, axis))

    def reshape(self):
        a, x = self.pick()
        first = self.random.choice([n for n in (1, 2, 3, 4, 5, 64) if x.size % n == 0])
        shape = self.random.choice([(x.size,), (first, x.size // first), (x.size // first, first)])
        self.define_new(f"({a} + 0):reshape{table(shape)}", (x + 0).reshape(shape))

    def permute(self):
        a, x, _ = self.pick_with_axes()
        order = self.random.sample(range(x.ndim), x.ndim)
        self.define(f"{a}:permute{table(axis + 1 for axis in order)}", x.transpose(order))

    def multiply(self):
        a, x = self.pick(lambda x: x.ndim > 1 and x.shape[-1] <= 8)
        if a is not None and self.dtype == "int32":
            self.inputs.append(self.values.integers(-3, 4, (x.shape[-1], 3), "int32"))
            self.define_new(f"{a}:matmul(inputs[{len(self.inputs)}])", x @ self.inputs[-1])

    def loop(self):
        """It carries three arrays, and may be long enough to be cut."""
        a, x, axis = self.pick_with_axes()
        count = self.random.choice([2, 3, 70 if x.size < 1000 else 4])
        moves = self.random.random() < 0.3
        moved = f"p:roll(1, {axis + 1})" if moves else "p"
        body = f"p, q = ({moved} - q):clamp(-99, 99), p:maximum(q) - 1; n = n + p:lt(q)"
        p, q, n = x, -x, x
        for _ in range(count):
            p, q = np.clip((np.roll(p, 1, axis) if moves else p) - q, -99, 99), np.maximum(p, q) - 1
            n = n + (p < q)
        carried = f"t{len(self.lines)}"
        loop = f"local p, q, n = {a}, -{a}, {a}; for _ = 1, {count} do {body} end"
        self.lines.append(f"local {carried} = (function() {loop} return {{p, q, n}} end)()")
        for place, value in enumerate((p, q, n), 1):
            self.define_new(f"{carried}[{place}]", value)

    def write_all(self):
        chosen = []

        def is_free(x):
            return x.flags.writeable and not any(np.may_share_memory(x, y) for _, y in chosen)

        for _ in range(3):
            a, x = self.pick(is_free)
            chosen += [(a, x)] if a else []
        sources = [self.operand(x.shape) for _, x in chosen]
        names = (table(name for name, _ in pairs) for pairs in (chosen, sources))
        self.lines.append("cv.assign_all({}, {})".format(*names))
        for (_, x), value in zip(chosen, [y.copy() for _, y in sources], strict=True):
            x[...] = value

    def evaluate_many(self):
        names = ", ".join(self.pick()[0] for _ in range(self.random.randint(1, 5)))
        self.lines.append(f"cv.explain({names}); cv.eval({names})")

    def wait(self):
        self.lines.append(self.random.choice(["cv.sync()", "cv.trim_memory()"]))

    def free(self):
        """The first array stays, so that one is always small enough to pick."""
        a = self.random.choice(list(self.live))
        if a != next(iter(self.live)):
            self.lines.append(f"{a}:close()")
            del self.live[a]

    def observe(self, name=None):
        """Only some, and often after others, so that each is met in many states."""
        if self.random.random() < 0.5:
            self.evaluate_many()
        if self.random.random() < 0.5 or not self.results:
            super().observe(name)
