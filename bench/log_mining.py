#!/usr/bin/python3
"""How fast, and in how much memory, `culprit logs` mines real logs, beside grep.

Usage: bench/log_mining.py FOLDER [MEGABYTES]

The NAME.log files in FOLDER are joined and repeated, with other numbers and ids each time.
"""
import random
import re
import string
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from measure import BINARY, Measurement, print_table, run_once

FLOOR = 0.25
# Dates and times stay, or the lines would have none that can be read.
TIME = re.compile(rb"""(
    \d{1,4}[-/.]\d\d(?:[-/.]\d{2,4})?[-T\ ]\d\d?[:.]\d\d?[:.]\d\d? | \d{8}-\d\d?:\d\d?:\d\d?
    | [A-Z][a-z]{2}\ +\d\d?\ \d\d:\d\d:\d\d(?:\ \d{4})? | ^\d{6}\ \d{6} | \b1\d{9}\b)""",
                  re.VERBOSE | re.MULTILINE)
DIGITS = string.digits.encode()


def repeats(logs: list[Path]) -> Iterator[bytes]:
    """Each swaps the digits for others in its own way."""
    pieces = TIME.split(b"".join(log.read_bytes().rstrip(b"\n") + b"\n" for log in logs))
    rng = random.Random(1)
    while True:
        swap = bytes.maketrans(DIGITS, bytes(rng.sample(DIGITS, len(DIGITS))))
        yield b"".join(piece if place % 2 else piece.translate(swap)
                       for place, piece in enumerate(pieces))


def never_repeating() -> Iterator[bytes]:
    rng = random.Random(1)
    while True:
        words = ("".join(rng.choices(string.ascii_lowercase, k=7)) for _ in range(10))
        yield f"2026-03-02T09:00:00Z INFO {' '.join(words)}\n".encode()


def write(path: Path, text: Iterator[bytes], megabytes: float) -> Path:
    with open(path, "wb") as file:
        while file.tell() < megabytes * 1e6:
            file.write(next(text))
    return path


def mine(files: list[Path], threads: int = 1) -> Measurement:
    return run_once(["env", f"OMP_NUM_THREADS={threads}", BINARY, "logs", "--json", *files])


def speeds(path: Path, rounds: int) -> tuple[float, float]:
    """culprit's and grep's, in MB per second of CPU. They take turns, to share any other load."""
    grep = ["sh", "-c", 'LC_ALL=C grep -cE "[0-9]+ ms" "$1"; test $? -lt 2', "-", str(path)]
    runs = [(mine([path]).cpu_seconds, run_once(grep).cpu_seconds) for _ in range(rounds)]
    ours, greps = (path.stat().st_size / 1e6 / min(seconds) for seconds in zip(*runs))
    return ours, greps


def main() -> None:
    logs = sorted(Path(sys.argv[1]).glob("*.log")) if len(sys.argv) in (2, 3) else []
    if not logs:
        sys.exit(__doc__)
    megabytes = float(sys.argv[2]) if len(sys.argv) == 3 else 200
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        whole = write(folder / "whole.log", repeats(logs), megabytes)
        ours, greps = speeds(whole, rounds=5)
        print_table(["Input", "culprit, MB/s", "grep, MB/s", "Ratio"],
                    [[f"{megabytes:g} MB", f"{ours:.0f}", f"{greps:.0f}", f"{ours / greps:.2f}"]])

        tenth = write(folder / "tenth.log", repeats(logs), megabytes / 10)
        if mine([tenth, tenth]).output != mine([tenth, tenth], threads=2).output:
            sys.exit("two threads gave another result than one")
        unique = [write(folder / f"unique-{part}.log", never_repeating(), megabytes / part)
                  for part in (100, 10)]
        print()
        print_table(["Peak MiB", "A tenth", "Full size"],
                    [[label, *(f"{mine([file]).peak_mebibytes:.0f}" for file in files)]
                     for label, files in (
                         (f"real logs, {megabytes:g} MB", [tenth, whole]),
                         (f"lines that never repeat, {megabytes / 10:g} MB", unique))])
    if ours / greps < FLOOR:
        sys.exit(f"the ratio is below the floor of {FLOOR}")


if __name__ == "__main__":
    main()
