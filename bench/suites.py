"""Every row by its key, and the suites that they form."""

from programs import make_programs
from steps import make_steps
from sweep import make_sweep
from variants import make_variants
from workloads import F32, LOOSE, ROUNDED, Key, Row, black_scholes, make_rows

FIRST_SUM, FIRST_CALL, BARE_CONTEXT, SECOND_CALL = 51, 52, 53, 54


def all_rows(shrink: int) -> dict[Key, Row]:
    rows = make_rows(shrink)
    startup = {
        FIRST_SUM: Row("process start to a first sum", F32, [], sum, 0, ROUNDED),
        FIRST_CALL: Row("first Black-Scholes, nothing cached", F32, [], black_scholes, 0, LOOSE),
        BARE_CONTEXT: Row("process start to a bare context", F32, [], sum, 0),
        SECOND_CALL: Row("second Black-Scholes, still the draft", F32, [], black_scholes, 0),
    }
    numbered = rows | make_programs(shrink) | startup | make_sweep(rows, shrink)
    return dict([*numbered.items(), *make_steps(shrink).items(), *make_variants(shrink).items()])


SUITES: dict[str, list[Key]] = {
    "arrays": list(range(1, 33)),
    "flat": [2, 3, 5, 26, 27, 28, 29, 33, 34],
    "python": [31, 32],
    "vendor": [35, 36],
    "steps": list(make_steps(0)),
    # The sizes of these two's results depend on their values.
    "steps_compiled": [key for key in make_steps(0) if key not in ("S16", "S19")],
    "steps_python": list(make_steps(0)),
    "programs": list(make_programs(0)),
    "startup": [FIRST_SUM, FIRST_CALL, BARE_CONTEXT, SECOND_CALL],
    "sweep": list(make_sweep(make_rows(0), 0)),
    "variants": list(make_variants(0)),
}
ONLY_IF_NAMED = ("sweep", "variants")
FROM_PYTHON = ("python", "steps_python")
