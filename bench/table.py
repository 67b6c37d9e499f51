"""Prints a run's steps as a Markdown table, in ms: table.py RESULTS.json [SUITE]"""

import json
import sys
from pathlib import Path

from chart import NAMES


def cell(value: float | None, form: str) -> str:
    return "" if value is None else format(value, form)


def main(path: str, suite: str = "steps") -> None:
    report = json.loads(Path(path).read_text())
    peers = list(report["versions"])
    names = [NAMES.get(name, name) for name in peers]
    lines = [["Step", "Work", "cudavec", "Launches", *names, "Ratio"], ["---"] * (5 + len(peers))]
    for row in report["rows"]:
        if row["suite"] == suite:
            ours = cell(row["cudavec"]["ms"], ".3g"), cell(row["cudavec"]["launches"], "d")
            theirs = [cell(row["peers"].get(name, {}).get("ms"), ".3g") for name in peers]
            lines.append([str(row["row"]), row["title"], *ours, *theirs, cell(row["ratio"], ".2f")])
    for line in lines:
        print("|", " | ".join(line), "|")


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    main(*sys.argv[1:])
