"""Operations on an array and a constant."""

import numpy as np
from calls import Call, calls_of, sample, special
from families.binary import MIXED, REAL, result, specified


@calls_of(
    f"arr_{{{MIXED},{REAL}}}_const",
    f"const_{{{MIXED},{REAL}}}_arr",
    f"carr_{{{MIXED}}}_const",
    f"const_{{{MIXED},power}}_carr",
    f"arr_{{{MIXED}}}_Cconst",
    f"Cconst_{{{MIXED},power}}_arr",
)
def with_a_constant(name):
    left, operation, _ = name.split("_")
    k_kind = "carr" if "carr" in name or "Cconst" in name else "arr"
    k_first = "const" in left and operation not in ("max", "min")

    def call(x, k, in_place=False):
        operands = np.broadcast_arrays(*((k, x) if k_first else (x, k)))
        kept = specified(operation, *operands)
        x = x[kept]
        out = result(operation, *(operand[kept] for operand in operands))
        if in_place and out.before.dtype == x.dtype:
            out.before, x = x, out
        parts = [float(k.real), float(k.imag)] if k_kind == "carr" else [float(k)]
        return Call(x, *parts, out, int(kept.sum()))

    yield call(sample(7, name), sample(1, k_kind, 0.5)[0])
    yield call(sample(1031, name), sample(1, k_kind)[0], in_place=True)
    for k in special(k_kind)[:: 3 if k_kind == "carr" else 1]:
        yield call(special(name), k)
    yield call(sample(0, name), special(k_kind)[2])
