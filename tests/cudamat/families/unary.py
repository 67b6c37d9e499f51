"""Functions of one array, fills and flags."""

import numpy as np
from calls import Call, Output, calls_of, joined, sample, special, wide


def by_component(function):
    return lambda z: (
        joined(function(z.real), function(z.imag)) if np.iscomplexobj(z) else function(z)
    )


EXACT = {
    "uminus": np.negative,
    "round": by_component(lambda x: np.trunc(x + np.copysign(0.5, x))),
    "floor": by_component(np.floor),
    "ceil": by_component(np.ceil),
    "real": np.real,
    "imag": np.imag,
    "conj": np.conj,
    "isnan": np.isnan,
    "isinf": np.isinf,
    "not": np.logical_not,
}
INEXACT = {
    "sign": lambda z: np.sign(z if np.iscomplexobj(z) else np.nan_to_num(z)),
    "phase": lambda z: np.angle(z) if np.iscomplexobj(z) else np.zeros(z.shape),
    "sinc": lambda z: np.where(z == 0, 1, np.sin(z) / z),
} | {
    n: getattr(np, n)
    for n in ("abs", "exp", "log", "log10", "sqrt", "sin", "cos", "tan", "sinh", "cosh")
}


@calls_of(
    "{uminus,sign,round,floor,ceil,abs,real,imag,conj,phase,isnan,isinf}_{arr,carr}",
    "{exp,log,log10,sqrt,sin,cos,sinh,cosh,sinc}_{arr,carr}",
    "{not,tan}_arr",
)
def of_one_array(name):
    operation, kind = name.split("_")

    def call(x, in_place=False, lead=0):
        exact = operation in EXACT or name in ("abs_arr", "sign_arr")
        # Near abs(z) = 1, the logarithm magnifies the rounding of that magnitude.
        scale = 1 if name in ("log_carr", "log10_carr") else 0
        out = Output((EXACT | INEXACT)[operation](wide(x)), 0 if exact else 6, scale)
        if in_place and out.before.dtype == x.dtype:
            out.before = x
            return Call(out, out, x.size, lead=lead)
        return Call(x, out, x.size, lead=lead)

    yield call(sample(7, kind, 0.5))
    yield call(sample(1031, kind, -9, 9), in_place=True)
    x = special(kind)
    yield call(x[np.isfinite(x)] if kind == "carr" and operation in INEXACT else x)
    yield call(sample(0, kind))
    if operation in ("abs", "sign", "sqrt", "log", "log10", "phase"):
        yield call(sample(40, kind) * np.float32([1e30, 1e-30] * 20))
    if operation == "round":
        yield call(np.float32([0.49999997, 1.5, 2.5, -0.5, 8388609, 1e30]).view(x.dtype), lead=1)


@calls_of("set_{arr,carr}")
def fill(name):
    parts = (1.5, -2.0) if "carr" in name else (1.5,)
    for n, lead in (7, 0), (1031, 1), (0, 0):
        yield Call(*parts, Output(np.full(n, 1.5 - 2j if "carr" in name else 1.5)), n, lead=lead)


@calls_of("{any,isIllegal}_{arr,carr}")
def flag(name):
    def call(x, before):
        found = x != 0 if "any" in name else ~np.isfinite(x) | (x.imag != 0)
        return Call(x, Output([1 if found.any() else before], before=[before]), x.size)

    for n in 7, 70001:
        x = np.zeros(n, special(name).dtype)
        yield call(x, 5)
        yield call(np.append(x[1:], np.float32("inf")), 0)
    for value in special(name):
        yield call(np.array([0, 0, 0, value, 0, 0, 0], value.dtype), -3)
    yield call(x[:0], 5)
