"""Prints a run's steps as a Markdown table, in ms: table.py RESULTS.json [SUITE...]

Each suite has a column of times and one of ratios."""

import json
import sys
from pathlib import Path

from chart import NAMES

TITLES = {"steps": "Plain", "steps_compiled": "Compiled", "steps_python": "From Python"}


def cell(value: float | None, form: str) -> str:
    return "" if value is None else format(value, form)


def main(path: str, *named: str) -> None:
    report, suites = json.loads(Path(path).read_text()), named or list(TITLES)
    rows = {(row["suite"], row["row"]): row for row in report["rows"]}
    peers = list(report["versions"])
    head = ["Step", "Work", "Launches", *(NAMES.get(name, name) for name in peers)]
    head += [word for suite in suites for word in (TITLES.get(suite, suite), "Ratio")]
    lines = [head, ["---"] * len(head)]
    for row in (row for row in report["rows"] if row["suite"] == suites[0]):
        line = [str(row["row"]), row["title"], cell(row["cudavec"]["launches"], "d")]
        line += [cell(row["peers"].get(name, {}).get("ms"), "#.3g") for name in peers]
        for own in (rows.get((suite, row["row"])) for suite in suites):
            line += (
                [cell(own["cudavec"]["ms"], "#.3g"), cell(own["ratio"], ".2f")] if own else 2 * [""]
            )
        lines.append(line)
    for line in lines:
        print("|", " | ".join(line), "|")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(*sys.argv[1:])
