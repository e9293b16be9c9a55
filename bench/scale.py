#!/usr/bin/env python3
"""A million series on one machine: memory, a steady epoch, a diagnosis, and how they grow.

Each size is one run of bench/scale.c. It fails if a planted fault does not rank first, if a healthy
estate does not give `none`, or if a figure misses its floor.
"""
import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from measure import BINARY, print_table
from programs import build_bench

COMPONENTS, REPLICAS, EPOCHS = 2000, 10, 360
GROWTH_FLOOR, GROWTH_GOAL = 12, 10
# A virtual machine may hand freed pages back to its host over half a minute, and pays dearly to get
# them again. Without a pause, a small run would live on the pages that the last one left.
PAUSE_SECONDS = 30

Run = dict[str, float]


def play(program: Path, threads: int, *arguments: int | str) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run([program.resolve(), *map(str, arguments)], stdout=subprocess.PIPE,
                              text=True, cwd=folder,
                              env=os.environ | {"OMP_NUM_THREADS": str(threads)})
    if done.returncode != 0:
        sys.exit(f"{program.name} failed on {arguments}")
    return {name: float(figure) for name, figure in map(str.split, done.stdout.splitlines())}


def milliseconds(seconds: float) -> str:
    return f"{1000 * seconds:,.0f} ms" if seconds >= 0.01 else f"{1000 * seconds:.2g} ms"


def print_measures(full: Run) -> bool:
    """Returns whether every floor holds."""
    gigabytes = full["peak_bytes"] / 1e9
    rows = [["peak memory", f"{gigabytes:.2f} GB", "", "", "4 GB", "2 GB"]]
    holds = gigabytes <= 4
    for title, own, peer, floor, goal in [
        ("steady epoch", "steady_epoch", "memcpy", 500, 50),
        ("diagnosis, chosen baseline", "diagnosis", "summing_pass", 100, 10),
        ("diagnosis, longest baseline", "diagnosis_against_all", "summing_pass", 100, 10),
    ]:
        ratio = full[own] / full[peer]
        holds &= ratio <= floor
        rows.append([title, milliseconds(full[own]), milliseconds(full[peer]), f"{ratio:.0f}",
                     str(floor), str(goal)])
    print_table(["", "culprit", "Peer", "Ratio", "Floor", "Goal"], rows)
    print(f"\nOf a steady epoch, the kernel takes {milliseconds(full['steady_kernel'])}.")
    return holds


def print_growth(full: Run, tenths: dict[str, Run]) -> bool:
    """Returns whether every floor holds."""
    measures: dict[str, Callable[[Run], float]] = {
        "Memory": lambda run: run["peak_bytes"],
        "Whole run": lambda run: run["naming"] + run["all_epochs"] + run["diagnosis"],
        "Steady epoch": lambda run: run["steady_epoch"],
        "Diagnosis": lambda run: run["diagnosis"],
    }
    growth = {name: [of(full) / of(tenth) for of in measures.values()]
              for name, tenth in tenths.items()}
    print_table(["From a tenth of the", *measures],
                [[name, *(f"{ratio:.1f}" for ratio in ratios)] for name, ratios in growth.items()])
    print(f"\nThe floor is {GROWTH_FLOOR}, and the goal {GROWTH_GOAL}.")
    return all(ratio <= GROWTH_FLOOR for ratios in growth.values() for ratio in ratios)


def print_incidents(runs: dict[str, Run]) -> None:
    print_table(["Incident", "Slowest epoch", "Longest backlog", "Models", "Diagnosis"],
                [[name, milliseconds(run["slowest_epoch"]), f"{run['backlog']:,.0f}",
                  f"{run['models']:.0f}", milliseconds(run["diagnosis"])]
                 for name, run in runs.items()])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=BINARY.parent)
    parser.add_argument("--threads", type=int, default=1,
                        help="with 1, times are the CPU's; with more, the wall clock's")
    options = parser.parse_args()
    program = build_bench(options.build, "scale")

    def run(components: int = COMPONENTS, replicas: int = REPLICAS, epochs: int = EPOCHS,
            trouble: str = "fault") -> Run:
        time.sleep(PAUSE_SECONDS)
        return play(program, options.threads, components, replicas, epochs, trouble)

    full = run()
    print(f"{full['series']:,.0f} series, named in {full['naming']:.1f} s\n")
    holds = print_measures(full)
    print()
    holds &= print_growth(full, {"series": run(replicas=REPLICAS // 10),
                                 "epochs": run(epochs=EPOCHS // 10),
                                 "components": run(components=COMPONENTS // 10)})
    print()
    print_incidents({"none": run(trouble="none"), "one fault": full,
                     "every series moves": run(trouble="storm")})
    if not holds:
        sys.exit("\na floor is missed")


if __name__ == "__main__":
    main()
