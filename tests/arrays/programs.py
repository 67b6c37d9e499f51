"""Random programs. Each step writes a line of Lua and does the same to a model in NumPy.

Every operation used is exactly rounded, and sums are over integers, so the two agree to the bit.
"""

import random

import numpy as np

STEPS = 40
SHAPES = [(4, 4), (4, 4), (4,), (16,), (2, 4, 4), (4, 1), (), (6, 6)]
BINARY = {"add": np.add, "sub": np.subtract, "mul": np.multiply, "maximum": np.maximum}
UNARY = {"neg": np.negative, "abs": np.abs, "square": np.square, "clone": np.copy}


def table(values):
    return "{" + ", ".join(map(str, values)) + "}"


def broadcasts(shape, target):
    pairs = zip(shape[::-1], target[::-1], strict=False)
    return len(shape) <= len(target) and all(a in (1, b) for a, b in pairs)


class Program:
    shapes, length = SHAPES, STEPS

    def __init__(self, seed):
        self.random, self.values = random.Random(seed), np.random.default_rng(seed)
        self.dtype = ["int32", "float64"][seed % 2]
        self.lines, self.results, self.inputs = [], [], []
        self.live, self.borrowed = {}, []
        self.create()
        for _ in range(self.length):
            with np.errstate(all="ignore"):
                self.random.choice(self.steps())()
        for name in self.random.sample(list(self.live), len(self.live)):
            self.observe(name)
        self.lines += [f"{name}:unborrow()" for name in self.borrowed]

    def steps(self):
        steps = [self.create, self.free, self.evaluate, self.observe, self.borrow, self.reduce]
        steps += [self.rearrange, self.write_indexed, self.write_borrowed, self.self_update]
        steps += [self.chain, self.order, self.accumulate]
        return steps + [self.compute, self.view, self.write] * 4

    def text(self):
        return "\n".join(["local out = {}", *self.lines, "return out"])

    def pick(self, fits=lambda x: True):
        """A live array that fits, with a leaning to the latest, or None."""
        names = [name for name, x in self.live.items() if fits(x)]
        name = self.random.choice(names + names[-3:] * 2) if names else None
        return name, self.live.get(name)

    def operand(self, shape):
        name, x = self.pick(lambda x: broadcasts(x.shape, shape))
        if name is None or self.random.random() < 0.2:
            value = self.random.randint(-3, 3)
            return str(value), np.array(value, self.dtype)
        return name, x

    def define(self, code, value):
        name = f"v{len(self.lines)}"
        self.lines.append(f"local {name} = {code}")
        self.live[name] = value

    def define_new(self, code, value):
        self.define(code, np.array(value, self.dtype, order="C"))

    def create(self):
        shape = self.random.choice(self.shapes)
        size, kind = int(np.prod(shape)), self.random.randrange(4)
        if kind == 0:
            self.define_new(f'cv.full({table(shape)}, 2, "{self.dtype}")', np.full(shape, 2))
        elif kind == 1:
            code = f'cv.arange({size}, "{self.dtype}"):reshape{table(shape)}'
            self.define_new(code, np.arange(size).reshape(shape))
        else:
            self.inputs.append(self.values.uniform(-9, 9, shape).astype(self.dtype))
            self.define_new(f"inputs[{len(self.inputs)}]", self.inputs[-1])

    def compute(self):
        (a, x), kind = self.pick(), self.random.randrange(8)
        b, y = self.operand(x.shape)
        if kind == 0:
            name = self.random.choice(list(UNARY))
            self.define_new(f"{a}:{name}()", UNARY[name](x))
        elif kind == 1:
            self.define_new(f"{a}:gt(1):where({b}, {a})", np.where(x > 1, y, x))
        elif kind == 2:
            self.define_new(f'{a}:float():cast("{self.dtype}")', self.through_float32(x))
        else:
            name = self.random.choice(list(BINARY))
            self.define_new(f"cv.{name}({b}, {a})", BINARY[name](y, x))

    def chain(self):
        """Now and then, an expression long enough to be cut."""
        (a, x), count = self.pick(), self.random.choice([2, 2, 2, 450])
        b, y = self.operand(x.shape)
        for _ in range(count):
            x = np.array(y - x, self.dtype)
        loop = f"for _ = 1, {count} do x = {b} - x end"
        self.define_new(f"(function(x) {loop} return x end)({a})", x)

    def order(self):
        """Scans and sorts take pending inputs too, and a column-major copy is another layout."""
        a, x = self.pick(lambda x: x.ndim > 0)
        if a is None:
            return
        if self.dtype == "int32" and self.random.random() < 0.5:
            calls = {f'{a}:cumsum(1, "int32")': x.cumsum(0, "int32"), f"{a}:sorted()": np.sort(x)}
            self.define_new(*self.random.choice(list(calls.items())))
        else:
            self.define(f'{a}:clone("column_major")', x.copy("F"))

    def accumulate(self):
        a, x = self.pick(lambda x: x.flags.writeable and x.ndim > 0)
        if a is not None:
            b, y = self.operand(x.shape[1:])
            self.lines.append(f'{a}:index_put_(cv.array({{1}}, "int32"), {b}, true)')
            x[0] += y.copy()

    def through_float32(self, x):
        rounded = x.astype("float32").astype("float64")
        return np.clip(rounded, -(2**31), 2**31 - 1) if self.dtype == "int32" else rounded

    def subscripts(self, shape):
        """A position, a range or all of each axis, in Lua and in Python."""
        texts, slices = [], []
        for extent in shape:
            first, last = self.random.randrange(extent), self.random.randrange(extent)
            step = self.random.choice([1, 1, 2]) * (1 if first <= last else -1)
            stop = last + 1 if step > 0 else last - 1 if last else None
            text, part = self.random.choice(
                [
                    ("{}", slice(None)),
                    ("{step = -1}", slice(None, None, -1)),
                    (str(first + 1), first),
                    (f"{{{first + 1}, {last + 1}, step = {step}}}", slice(first, stop, step)),
                ]
            )
            texts.append(text)
            slices.append(part)
        return table(texts), (*slices, ...)

    def view(self):
        (a, x), kind = self.pick(), self.random.randrange(6)
        if kind == 0 and x.ndim > 1:
            self.define(f"{a}:mT()", x.swapaxes(-1, -2))
        elif kind == 1 and x.ndim > 1:
            diagonal = np.diagonal(x, 0, 0, 1)
            diagonal.flags.writeable = x.flags.writeable
            self.define(f"{a}:diagonal()", diagonal)
        elif kind == 2 and x.ndim < 3:
            self.define(f"{a}:expand{table((2, *x.shape))}", np.broadcast_to(x, (2, *x.shape)))
        elif x.ndim > 0:
            text, where = self.subscripts(x.shape)
            self.define(f"{a}:index{text}", x[where])

    def rearrange(self):
        a, x = self.pick(lambda x: 0 < x.ndim < 4 and x.size < 99)
        if a is not None:
            calls = {
                f"{a}:flip(1)": np.flip(x, 0),
                f"{a}:roll(1, -1)": np.roll(x, 1, -1),
                f"cv.cat{{{a}, {a}}}": np.concatenate([x, x]),
                f'{a}[cv.array({{-1, 1}}, "int64")]': x[[-1, 0]],
            }
            self.define_new(*self.random.choice(list(calls.items())))

    def reduce(self):
        a, x = self.pick(lambda x: x.ndim > 0)
        if a is None:
            return
        axis = self.random.randrange(x.ndim)
        if self.dtype == "int32":
            self.define_new(
                f'{a}:sum({axis + 1}, true, "int32")', x.sum(axis, "int32", keepdims=True)
            )
        else:
            self.define_new(f"{a}:amax({axis + 1})", x.max(axis))

    def write(self):
        a, x = self.pick(lambda x: x.flags.writeable)
        if a is None:
            return
        if x.ndim > 0 and self.random.random() < 0.5:
            text, where = self.subscripts(x.shape)
            a, x = f"{a}:index{text}", x[where]
        (b, y), name = self.operand(x.shape), self.random.choice([*BINARY, "copy", "copy"])
        self.lines.append(f"{a}:{name}_({b})")
        x[...] = y.copy() if name == "copy" else BINARY[name](x, y)

    def self_update(self):
        """A step of a stencil, whose temporaries stay alive."""
        a, x = self.pick(lambda x: x.flags.writeable and x.ndim > 0 and len(x) > 2)
        if a is not None:
            self.lines.append(a + "[{{2, -2}}] = " + a + "[{{1, -3}}] - " + a + "[{{3, -1}}]")
            x[1:-1] = x[:-2] - x[2:]

    def write_indexed(self):
        a, x = self.pick(lambda x: x.flags.writeable and x.ndim > 0)
        if a is not None and self.random.random() < 0.5:
            self.lines.append(f"{a}[{a}:gt(2)] = 1")
            x[x > 2] = 1
        elif a is not None:
            b, y = self.operand(x.shape[1:])
            self.lines.append(f'{a}[cv.array({{-1}}, "int64")] = {b}')
            x[-1] = y.copy()

    def borrow(self):
        if self.borrowed and self.random.random() < 0.6:
            self.lines.append(f"{self.borrowed.pop()}:unborrow()")
        elif (a := self.pick(lambda x: x.flags.writeable)[0]) and a not in self.borrowed:
            self.lines.append(f"local {a}_address = {a}:borrow()")
            self.borrowed.append(a)

    def write_borrowed(self):
        """A write that the library cannot see, since it goes through the address alone."""
        if self.borrowed:
            a = self.random.choice(self.borrowed)
            alias = f"cv.wrap({a}_address, {a}:shape(), {a}:dtype(), {a}:device(), {a}:strides())"
            self.lines.append(f"{alias}:add_(1)")
            self.live[a] += 1

    def evaluate(self):
        self.lines.append(f"cv.eval({self.pick()[0]}, {self.pick()[0]})")

    def observe(self, name=None):
        name = name or self.pick()[0]
        self.results.append(self.live[name].copy())
        self.lines.append(f"out[{len(self.results)}] = {name}:tobytes()")

    def free(self):
        a, _ = self.pick()
        if self.random.random() < 0.2:
            self.lines.append("collectgarbage()")
        elif len(self.live) > 1 and a not in self.borrowed:
            self.lines.append(f"{a}:close()")
            del self.live[a]
