"""Every row by its number, and the suites that they form."""

from programs import make_programs
from sweep import make_sweep
from workloads import F32, LOOSE, ROUNDED, Row, black_scholes, make_rows

FIRST_SUM, FIRST_CALL, BARE_CONTEXT, SECOND_CALL = 51, 52, 53, 54


def all_rows(shrink: int) -> dict[int, Row]:
    rows = make_rows(shrink)
    startup = {
        FIRST_SUM: Row("process start to a first sum", F32, [], sum, 0, ROUNDED),
        FIRST_CALL: Row("first Black-Scholes, nothing cached", F32, [], black_scholes, 0, LOOSE),
        BARE_CONTEXT: Row("process start to a bare context", F32, [], sum, 0),
        SECOND_CALL: Row("second Black-Scholes, which tunes it", F32, [], black_scholes, 0),
    }
    return rows | make_programs(shrink) | startup | make_sweep(rows, shrink)


SUITES = {
    "arrays": list(range(1, 33)),
    "flat": [2, 3, 5, 26, 27, 28, 29, 33, 34],
    "python": [31, 32],
    "vendor": [35, 36],
    "programs": list(make_programs(0)),
    "startup": [FIRST_SUM, FIRST_CALL, BARE_CONTEXT, SECOND_CALL],
    "sweep": list(make_sweep(make_rows(0), 0)),
}
