"""Draws a benchmark run's ratios: chart.py RESULTS.json CHART.svg"""

import json
import math
import statistics
import sys
from html import escape
from pathlib import Path
from typing import Any

from compare import RATIO_CAP

WIDTH, LEFT, RIGHT, TOP, ROW = 860, 270, 800, 84, 19
LOWEST = 0.5
INK, FAINT, AHEAD, BEHIND = "#1f2328", "#6e7781", "#1a7f64", "#c2570c"
NAMES = {"torch": "PyTorch", "compiled": "torch.compile", "cupy": "CuPy", "jax": "JAX"}


def position(ratio: float) -> float:
    share = math.log(max(LOWEST, min(ratio, RATIO_CAP)) / LOWEST, RATIO_CAP / LOWEST)
    return round(LEFT + share * (RIGHT - LEFT), 1)


def text(x: float, y: float, words: str, anchor: str = "start", style: str = "") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}"{style}>{escape(words)}</text>'


def bar(row: dict[str, Any], y: int) -> list[str]:
    ratio = row["ratio"]
    start, end = sorted((position(1), position(ratio)))
    colour = AHEAD if ratio >= 1 else BEHIND
    return [
        text(LEFT - 10, y + 13, f"{row['title']}  ({row['row']})", "end"),
        f'<rect x="{start}" y="{y + 3}" width="{max(end - start, 1):.1f}" height="13" '
        f'fill="{colour}"/>',
        text(end + 5, y + 13, f"{ratio:.2f}" if ratio < RATIO_CAP else f"{ratio:.0f}"),
    ]


def draw(report: dict[str, Any]) -> str:
    rows = [row for row in report["rows"] if row["suite"] == "arrays" and row["ratio"]]
    if not rows:
        sys.exit("that run has no row that was timed beside a peer")
    mean = statistics.geometric_mean(min(row["ratio"], RATIO_CAP) for row in rows)
    peers = ", ".join(NAMES.get(name, name) for name in report["versions"])
    bottom, faint = TOP + ROW * len(rows), f' fill="{FAINT}"'
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {bottom + 16}" '
        f'font-family="sans-serif" font-size="12" fill="{INK}">',
        '<rect width="100%" height="100%" fill="white"/>',
        text(20, 28, "cudavec's speed over that of each row's best peer", style=' font-size="17"'),
        text(20, 48, f"{report['device']}; {peers}. Geometric mean {mean:.2f}, with each ratio "
             f"capped at {RATIO_CAP}.", style=faint),
    ]  # fmt: skip
    for tick in (LOWEST, 1, 2, 5, RATIO_CAP):
        colour = FAINT if tick == 1 else "#d8dee4"
        parts.append(f'<path d="M{position(tick)} {TOP}V{bottom}" stroke="{colour}"/>')
        parts.append(text(position(tick), TOP - 6, f"{tick:g}", "middle", faint))
    for index, row in enumerate(sorted(rows, key=lambda row: -row["ratio"])):
        parts += bar(row, TOP + ROW * index)
    return "\n".join([*parts, "</svg>\n"])


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    Path(sys.argv[2]).write_text(draw(json.loads(Path(sys.argv[1]).read_text())))
