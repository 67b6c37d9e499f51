"""Draws the ratios of a run: chart.py RESULTS.json MODELS.json CHART.svg"""

import json
import math
import statistics
import sys
from html import escape
from pathlib import Path
from typing import Any

from compare import RATIO_CAP

COLUMN, LEFT, RIGHT, TOP, HEAD, ROW = 500, 250, 455, 72, 56, 17
LOWEST = 0.5
INK, FAINT, AHEAD, BEHIND = "#1f2328", "#6e7781", "#1a7f64", "#c2570c"
NAMES = {"torch": "PyTorch", "compiled": "torch.compile", "cupy": "CuPy", "jax": "JAX"}

Ratios = dict[str, float]  # by title


def position(ratio: float) -> float:
    share = math.log(max(LOWEST, min(ratio, RATIO_CAP)) / LOWEST, RATIO_CAP / LOWEST)
    return round(LEFT + share * (RIGHT - LEFT), 1)


def text(x: float, y: float, words: str, anchor: str = "start", style: str = "") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}"{style}>{escape(words)}</text>'


def bar(title: str, ratio: float, y: int) -> list[str]:
    start, end = sorted((position(1), position(ratio)))
    colour = AHEAD if ratio >= 1 else BEHIND
    return [
        text(LEFT - 10, y + 12, title, "end"),
        f'<rect x="{start}" y="{y + 3}" width="{max(end - start, 1):.1f}" height="11" '
        f'fill="{colour}"/>',
        text(round(end + 5, 1), y + 12, f"{ratio:.2f}" if ratio < RATIO_CAP else f"{ratio:.0f}"),
    ]


def panel(name: str, ratios: Ratios, x: int, y: int) -> list[str]:
    if not ratios:
        sys.exit(f"{name}: none was timed beside a peer")
    capped = [min(ratio, RATIO_CAP) for ratio in ratios.values()]
    mean, median = statistics.geometric_mean(capped), statistics.median(capped)
    parts = [
        f'<g transform="translate({x} {y})">',
        text(20, 26, f"{name}: mean {mean:.2f}, median {median:.2f}", style=' font-size="15"'),
    ]
    for tick in (LOWEST, 1, 2, 5, RATIO_CAP):
        colour = FAINT if tick == 1 else "#d8dee4"
        parts.append(f'<path d="M{position(tick)} {HEAD}v{ROW * len(ratios)}" stroke="{colour}"/>')
        parts.append(text(position(tick), HEAD - 6, f"{tick:g}", "middle", f' fill="{FAINT}"'))
    for index, title in enumerate(sorted(ratios, key=lambda title: -ratios[title])):
        parts += bar(title, ratios[title], HEAD + ROW * index)
    return [*parts, "</g>"]


def best_ratios(rows: list[dict[str, Any]], *suites: str) -> Ratios:
    best: Ratios = {}
    for row in rows:
        if row["suite"] in suites and row["ratio"]:
            title = f"{row['title']} ({row['row']})"
            best[title] = max(best.get(title, 0), row["ratio"])
    return best


def draw(report: dict[str, Any], models: dict[str, Any]) -> str:
    rows = report["rows"] + models["rows"]
    single, steps = best_ratios(rows, "arrays"), best_ratios(rows, "steps", "steps_compiled")
    whole = best_ratios(rows, "models")
    below = TOP + HEAD + ROW * len(steps)
    height = max(below + HEAD + ROW * len(whole), TOP + HEAD + ROW * len(single)) + 16
    peers = ", ".join(NAMES.get(name, name) for name in report["versions"])
    note = f"{report['device']}; {peers}. Means are geometric, with ratios capped at {RATIO_CAP}."
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {2 * COLUMN} {height}" '
        f'font-family="sans-serif" font-size="12" fill="{INK}">',
        '<rect width="100%" height="100%" fill="white"/>',
        text(20, 32, "cudavec's speed over that of each row's best peer", style=' font-size="19"'),
        text(20, 54, note, style=f' fill="{FAINT}"'),
        *panel("Single operations", single, 0, TOP),
        *panel("Steps, plain or compiled", steps, COLUMN, TOP),
        *panel("Models", whole, COLUMN, below),
    ]
    return "\n".join([*parts, "</svg>\n"])


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    Path(sys.argv[3]).write_text(draw(*(json.loads(Path(it).read_text()) for it in sys.argv[1:3])))
