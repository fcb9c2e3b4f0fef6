#!/usr/bin/env python3
"""Draws what raster_peers.py wrote, one panel for each file, and prints it as tables."""

import argparse
import importlib
import json
import statistics
from pathlib import Path
from typing import Any

Shares = dict[str, dict[str, float]]
WEFT_COLOURS = ["#1f5fa8", "#6fb1e8"]
PEER_COLOURS = ["#8a8a8a", "#c9c9c9"]


def print_table(shares: Shares) -> None:
    names = list(next(iter(shares.values())))
    means = {name: statistics.geometric_mean(r[name] for r in shares.values()) for name in names}
    print("| Case |", " | ".join(names), "|\n|---|" + "---|" * len(names))
    for case, row in {**shares, "Geometric mean": means}.items():
        print(f"| {case} |", " | ".join(f"{row[name]:.2f}" for name in names), "|")
    print()


def draw(axes: Any, title: str, shares: Shares) -> None:
    names = list(next(iter(shares.values())))
    weft, peers = iter(WEFT_COLOURS), iter(PEER_COLOURS)
    height = 0.8 / len(names)
    for i, name in enumerate(names):
        places = [row + (i + 0.5) * height - 0.4 for row in range(len(shares))]
        colour = next(weft if name.startswith("Weft") else peers)
        axes.barh(places, [row[name] for row in shares.values()], height, label=name, color=colour)
    axes.set_yticks(range(len(shares)), list(shares))
    axes.invert_yaxis()
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set(title=title, xlabel="Share of a plain copy's speed", xlim=(0, 1.6))
    axes.legend(loc="lower right")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture", type=Path)
    parser.add_argument("results", type=Path, nargs="+", help="each file's name is its title")
    args = parser.parse_args()
    pyplot = importlib.import_module("matplotlib.pyplot")
    count = len(args.results)
    figure, panels = pyplot.subplots(count, figsize=(9, 4.2 * count), squeeze=False)
    for (axes,), path in zip(panels, args.results, strict=True):
        shares = json.loads(path.read_text())
        print_table(shares)
        draw(axes, path.stem, shares)
    figure.tight_layout()
    figure.savefig(args.picture, dpi=90)


if __name__ == "__main__":
    main()
