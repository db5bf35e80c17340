"""Runs each benchmark and prints Markdown. With --update-docs it also rewrites the manual."""

import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from plot import plot

PROGRAMS = Path("build/benches")
PAGE = Path("docs/speed.md")
MARK = "<!-- The rest is written by scripts/bench --update-docs. -->\n"


def output_of(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True)


def calls() -> str:
    interfaces = {
        "C shared": output_of(PROGRAMS / "bench_calls_shared"),
        "C static": output_of(PROGRAMS / "bench_calls_static"),
        "C++": output_of(PROGRAMS / "bench_calls_cpp"),
        "Rust": output_of("cargo", "bench", "--quiet", "--bench", "calls"),
        "Python": output_of(sys.executable, "benches/calls.py"),
    }
    columns = [dict(line.split("\t") for line in text.splitlines()) for text in interfaces.values()]
    rows = [["ns per call", *interfaces], ["---", *["--:"] * len(columns)]]
    for name in columns[0]:
        costs = [float(column.get(name, 0)) for column in columns]
        rows.append([name, *(f"{cost:.{int(cost < 20)}f}" if cost else "" for cost in costs)])
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def main() -> None:
    curves = PROGRAMS / "lateness.csv"
    sections: dict[str, Callable[[], str]] = {
        "Ticks": lambda: output_of(PROGRAMS / "bench_ticks"),
        "Pacing": lambda: output_of(PROGRAMS / "bench_pacing", curves),
        "Reaction": lambda: output_of(PROGRAMS / "bench_reaction"),
        "Python": lambda: output_of(sys.executable, "benches/python_pacing.py"),
        "Calls": calls,
        "Scale": lambda: output_of(PROGRAMS / "bench_scale"),
    }
    report = ""
    for title, measure in sections.items():
        section = f"\n## {title}\n\n{measure()}"
        print(section, end="", flush=True)
        report += section
    if "--update-docs" in sys.argv:
        PAGE.write_text(PAGE.read_text().split(MARK)[0] + MARK + report)
        plot(curves, PAGE.with_name("lateness.png"))


if __name__ == "__main__":
    main()
