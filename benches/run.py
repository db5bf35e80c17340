"""Runs the benchmarks and prints Markdown. With --update-docs it also rewrites the manual."""

import argparse
import re
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from plot import plot_lateness, plot_spin

PROGRAMS = Path("build/benches")
PAGE = Path("docs/speed.md")
MARK = "<!-- The rest is written by scripts/bench --update-docs. -->\n"


def output_of(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True)


def cargo_bench(name: str, *options: str) -> str:
    return output_of("cargo", "bench", "--quiet", "--bench", name, *options)


def python(name: str) -> str:
    return output_of(sys.executable, f"benches/{name}.py")


def pacing(name: str, *scenarios: str) -> str:
    return output_of(PROGRAMS / "bench_pacing", PROGRAMS / f"{name}.tsv", *scenarios)


def calls() -> str:
    interfaces = {
        "C shared": output_of(PROGRAMS / "bench_calls_shared"),
        "C static": output_of(PROGRAMS / "bench_calls_static"),
        "C++": output_of(PROGRAMS / "bench_calls_cpp"),
        "Rust": cargo_bench("calls", f"--target-dir={PROGRAMS / 'cargo'}"),
        "Python": python("calls"),
    }
    columns = [dict(line.split("\t") for line in text.splitlines()) for text in interfaces.values()]
    rows = [["ns per call", *interfaces], ["---", *["--:"] * len(columns)]]
    for name in columns[0]:
        costs = [float(column.get(name, 0)) for column in columns]
        rows.append([name, *(f"{cost:.{int(cost < 20)}f}" if cost else "-" for cost in costs)])
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


SECTIONS: dict[str, Callable[[], str]] = {
    "Ticks": lambda: output_of(PROGRAMS / "bench_ticks"),
    "Pacing": lambda: pacing("lateness", "1000", "10000", "60", "busy"),
    "Spin": lambda: pacing("spin", "spin"),
    "Reaction": lambda: output_of(PROGRAMS / "bench_reaction"),
    "Lockstep": lambda: output_of(PROGRAMS / "lockstep/bench_lockstep"),
    "Watching": lambda: cargo_bench("watching", "--manifest-path", "cli/Cargo.toml"),
    "Python": lambda: python("python_pacing") + "\n" + python("python_costs"),
    "Calls": calls,
    "Scale": lambda: output_of(PROGRAMS / "bench_scale"),
}
PICTURES = {"Pacing": ("lateness", plot_lateness), "Spin": ("spin", plot_spin)}


def publish(title: str, table: str) -> None:
    """Replaces one section of the manual, and its picture."""
    prose, tables = PAGE.read_text().split(MARK)
    parts = re.split(r"\n## (.*)\n\n", tables)
    known = dict(zip(parts[1::2], parts[2::2], strict=True)) | {title: table}
    sections = (f"\n## {name}\n\n{known[name]}" for name in SECTIONS if name in known)
    PAGE.write_text(prose + MARK + "".join(sections))
    if title in PICTURES:
        name, plot = PICTURES[title]
        plot(PROGRAMS / f"{name}.tsv", PAGE.with_name(f"{name}.png"))


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("--update-docs", action="store_true", help=f"rewrite them in {PAGE}")
    parser.add_argument(
        "sections", nargs="*", type=str.title, help=f"some of {', '.join(SECTIONS)}; all by default"
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - set(SECTIONS):
        parser.error(f"no section {min(unknown)}; there are {', '.join(SECTIONS)}")
    for title in arguments.sections or SECTIONS:
        table = SECTIONS[title]()
        print(f"\n## {title}\n\n{table}", end="", flush=True)
        if arguments.update_docs:
            publish(title, table)


if __name__ == "__main__":
    main()
