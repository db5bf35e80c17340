"""Draws the lateness curves that bench_pacing writes."""

import csv
from collections import defaultdict
from pathlib import Path

from matplotlib.figure import Figure

COLOURS = {
    "simtick": "#0072b2",
    "nexosim": "#d55e00",
    "timerfd": "#009e73",
    "clock_nanosleep": "#777777",
}


def plot(curves: Path, picture: Path) -> None:
    points: dict[str, dict[str, list[tuple[float, float]]]] = defaultdict(lambda: defaultdict(list))
    for scenario, who, percentile, micros in csv.reader(curves.read_text().splitlines()):
        points[scenario][who].append((100 / (100 - float(percentile)), float(micros)))

    figure = Figure(figsize=(11, 3.4), layout="constrained")
    panels = figure.subplots(1, len(points), sharey=True, squeeze=False)[0]
    for axes, (scenario, contenders) in zip(panels, points.items(), strict=True):
        for who, colour in COLOURS.items():
            axes.loglog(*zip(*contenders[who], strict=True), color=colour, label=who)
        axes.set(title=scenario, xlabel="percentile", xlim=(1, 1000), ylim=(0.03, 2e4))
        axes.set_xticks([2, 10, 100, 1000], ["50", "90", "99", "99.9"])
        axes.minorticks_off()
        axes.grid(alpha=0.3)
    panels[0].set_ylabel("lateness in µs (lower is better)")
    figure.legend(
        *panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=4, frameon=False
    )
    figure.savefig(picture, dpi=90)
