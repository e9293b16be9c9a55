#!/usr/bin/python3
"""Diagnose a history whose incidents are stored, a tenth annotated; then one ten times as long."""
import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from measure import BINARY, Command, Measurement, measure, print_table

COMPONENTS, PERIOD, LENGTH = 8, 60, 10
METRICS = ("cpu_percent", "memory_bytes", "disk_busy_percent", "latency_ms")
FLOOR = 12


def write_history(path: Path, count: int) -> None:
    """In each hour, one series of one component rises, and the front's latency with it."""
    names = [f"app{n}_{metric}" for n in range(COMPONENTS) for metric in METRICS]
    values = np.random.default_rng(1).normal(30, 2, (count * PERIOD, len(names) + 1))
    for n in range(count):
        values[(n + 1) * PERIOD - 2 * LENGTH:][:LENGTH, [0, 1 + n % len(names)]] += 50
    np.savetxt(path, np.c_[1_699_999_980 + 60 * np.arange(len(values)), values], fmt="%.2f",
               delimiter=",", comments="", header=",".join(["time", "front_latency_ms", *names]))


def diagnose_again(binary: Path, count: int, folder: Path) -> Measurement:
    history, store = folder / f"{count}.csv", folder / f"{count}.db"
    write_history(history, count)
    command: Command = [binary, "diagnose", history, "--slo", "front_latency_ms < 60",
                        "--store", store, "--json"]
    found = json.loads(subprocess.check_output(command))["incidents"]
    if len(found) != count:
        sys.exit(f"{len(found)} incidents were found, of {count}")
    for incident in found[::10]:
        component = incident["causes"][0]["component"]
        subprocess.run([binary, "annotate", incident["id"], "--store", store, "--component",
                        component, "--label", f"{component}-trouble"],
                       check=True, capture_output=True)
    return measure(command, 2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=BINARY)
    parser.add_argument("--incidents", type=int, default=1000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        runs = {count: diagnose_again(options.binary, count, Path(folder))
                for count in (options.incidents // 10, options.incidents)}
    print_table(["Incidents", "CPU seconds", "Peak MiB"],
                [[f"{count:,}", f"{run.cpu_seconds:.2f}", f"{run.peak_mebibytes:.0f}"]
                 for count, run in runs.items()])
    small, large = runs.values()
    growth = large.cpu_seconds / small.cpu_seconds
    print(f"\nIt costs {growth:.1f} times as much, where the floor is {FLOOR}.")
    sys.exit(growth > FLOOR)


if __name__ == "__main__":
    main()
