"""Draws the figures that bench_pacing writes."""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from matplotlib.figure import Figure

COLOURS = {
    "simtick": "#0072b2",
    "nexosim": "#d55e00",
    "spin_sleep": "#cc79a7",
    "timerfd": "#009e73",
    "cyclictest": "#777777",
}
REAL_TIME = ", boosted: real-time"


class Point(NamedTuple):
    cpu: float
    percentile: float
    micros: float


def read(curves: Path) -> dict[str, dict[str, list[Point]]]:
    """Each scenario's contenders, and their points."""
    points: dict[str, dict[str, list[Point]]] = defaultdict(lambda: defaultdict(list))
    for line in curves.read_text().splitlines():
        scenario, who, *figures = line.split("\t")
        points[scenario][who].append(Point(*map(float, figures)))
    return points


def plot_lateness(curves: Path, picture: Path) -> None:
    scenarios = read(curves)
    figure = Figure(figsize=(12, 3.6), layout="constrained")
    panels = figure.subplots(1, len(scenarios), sharey=True, squeeze=False)[0]
    for axes, (scenario, contenders) in zip(panels, scenarios.items(), strict=True):
        for who, points in contenders.items():
            if colour := COLOURS.get(who.removesuffix(REAL_TIME)):
                axes.loglog(
                    [100 / (100 - point.percentile) for point in points],
                    [point.micros for point in points],
                    "--" if who.endswith(REAL_TIME) else "-",
                    color=colour,
                    label=who,
                )
        axes.set(
            title=scenario.replace(", ", ",\n"),
            xlabel="percentile",
            xlim=(1, 1000),
            ylim=(0.03, 2e4),
        )
        axes.set_xticks([2, 10, 100, 1000], ["50", "90", "99", "99.9"])
        axes.minorticks_off()
        axes.grid(alpha=0.3)
    panels[0].set_ylabel("lateness in µs (lower is better)")
    panels[0].plot([], [], "k--", label="dashed: boosted")
    figure.legend(
        *panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=6, frameon=False
    )
    figure.savefig(picture, dpi=90)


def plot_spin(curves: Path, picture: Path) -> None:
    (contenders,) = read(curves).values()
    tails = {
        who: next((point.cpu, point.micros) for point in points if point.percentile == 99)
        for who, points in contenders.items()
    }
    fixed = sorted(tail for who, tail in tails.items() if who not in COLOURS)
    figure = Figure(figsize=(8, 3.6), layout="constrained")
    axes = figure.subplots()
    axes.semilogy(
        *zip(*fixed, strict=True), ".-", color=COLOURS["simtick"], label="simtick, a fixed spin"
    )
    for who in filter(COLOURS.__contains__, tails):
        axes.plot(*tails[who], "D", color=COLOURS[who], label=f"{who}, by default")
    axes.set(title="1 kHz on an idle machine", xlabel="CPU in % of a core", xlim=0)
    axes.set_yticks([1, 3, 10, 30, 100], ["1", "3", "10", "30", "100"])
    axes.minorticks_off()
    axes.set_ylabel("p99 lateness in µs")
    axes.grid(alpha=0.3)
    figure.legend(loc="outside right center", frameon=False)
    figure.savefig(picture, dpi=90)
