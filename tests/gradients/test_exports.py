"""Every described operation has the gradient that differences give, or says that it has none."""

import ctypes

import cudavec as cv
import numpy as np
import pytest
from cudavec._array import wrap
from cudavec._ownership import Handle
from engine.ordinary_calls import (
    DESCRIBED,
    FLOAT64,
    FUNCTIONS,
    PARAMETERS,
    UNTOUCHED,
    Call,
    library,
    ordinary,
)

WITHOUT_RULE = """arange bincount histogram histogram_between linspace nextafter random_gamma resize
unique unique_all unique_counts""".split()
# Their results do not follow from their operands' values, or are meant to have no gradient.
ARBITRARY = "detach empty_like rand_like randn_like randint_like pin_memory".split()
OPERATIONS = [
    name.removeprefix("cv_")
    for name, it in DESCRIBED.items()
    if name in FUNCTIONS and it["header"] != "files"
    and (it["kind"] == "operation" or it["header"] == "optim")
    and any(parameter["role"].startswith(("operand", "dest")) for parameter in it["parameters"])
]  # fmt: skip
OWN_VALUES = {
    "arange": {"start": ((), FLOAT64), "stop": 3.0},
    "linspace": {"start": ((), FLOAT64)},
    "as_strided": {"strides": [1, 1]},
    "batch_norm": {"training": False},
    "interp": {"xp": ((1,), FLOAT64), "fp": ((1,), FLOAT64)},
    "embedding": {"padding_idx": None},
    # As in PyTorch, these rules take positions to be distinct, and the rank to stay.
    **{name: {"accumulate": True} for name in ("put_bounded", "scatter_assign")},
    **{name: {"rtol": 1e-9} for name in ("lstsq", "pinverse")},
}


class Probe(Call):
    """Takes its float64 operands from a list, which it may lengthen, and keeps its results."""

    def __init__(self, name, operands):
        self.operands, self.given, self.outputs = operands, [], []
        self.function = f"cv_{name}"
        values = ordinary(self.function) | OWN_VALUES.get(name, {})
        self.places = [it for it, value in values.items() if value is UNTOUCHED]
        self.writes = any("dest" in it["role"] for it in PARAMETERS[self.function].values())
        self.shift = name in ("acosh", "mvlgamma")
        super().__init__(self.function, values, self.keep)

    def array(self, value):
        if not isinstance(value, tuple) or value[1] != FLOAT64:
            return super().array(value)
        if len(self.given) == len(self.operands):
            drawn = np.random.default_rng(len(self.given)).uniform(0.2, 0.9, value[0])
            self.operands.append(cv.asarray(np.asarray(drawn + self.shift)))
        x = self.operands[len(self.given)]
        self.given.append(x + x.mT if self.function in ("cv_eigh", "cv_eigvalsh") else +x)
        return self.given[-1]._as_parameter_

    def keep(self, arguments):
        for name in self.places:
            if FUNCTIONS[self.function][name] == "cv_array**":
                count = arguments["count"].value if name == "results" else 1
                for address in (ctypes.c_void_p * count).from_buffer(arguments[name]):
                    library.cv_retain(ctypes.c_void_p(address))
                    self.outputs.append(wrap(Handle(address)))
        self.outputs += self.given if self.writes else []


def total(name, operands):
    probe = Probe(name, operands)
    if probe.status:
        raise NotImplementedError(probe.error)
    # Squared magnitudes, since the signs of eigenvectors are free.
    terms = [cv.reshape(abs(y + 0) ** 2, (-1,)) for y in probe.outputs if y.dtype.kind in "fc"]
    return sum((cv.sum(y * cv.arange(1, y.size + 1)) for y in terms), cv.asarray(0.0))


@pytest.mark.parametrize("name", sorted({*OPERATIONS} - {*ARBITRARY}))
def test_operation(name):
    operands = []
    assert Probe(name, operands).error == ""
    if not operands:
        return
    if name in WITHOUT_RULE:
        with pytest.raises(NotImplementedError, match=f"cv_{name}(:| has no gradient)"):
            cv.grad(lambda given: total(name, given))(operands)
        return
    found = cv.grad(lambda given: total(name, given))(operands)
    step, tolerance = (1e-3, 1e-2) if "fast" in name else (1e-6, 1e-5)
    for place, x in enumerate(operands):
        direction = cv.asarray(np.random.default_rng(9).standard_normal(x.shape))
        sides = [
            [*operands[:place], x + h * direction, *operands[place + 1 :]] for h in (step, -step)
        ]
        slope = float(total(name, sides[0]) - total(name, sides[1])) / (2 * step)
        assert float(cv.sum(found[place] * direction)) == pytest.approx(slope, tolerance, tolerance)


def test_the_lists_name_operations():
    assert {*WITHOUT_RULE, *ARBITRARY} <= {*OPERATIONS} and len(OPERATIONS) > 250
