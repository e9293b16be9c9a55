"""Labelled recordings, and the table of evidence that culprit makes of each case.

A set is a folder with a cases.csv, whose columns are case, files, baseline, incident, slo,
component and label, and perhaps traces and doubtful. It may have a topology.csv.
"""
import csv
import json
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

# Sets by the same authors, or of the same deployment, are left out of a fit together.
SAME_SOURCE = {
    "replicas": "bookinfo",
    "trainticket": "boutique",
    "chain": "meshsocks",
    "fanout": "meshsocks",
}
WITH_SPANS = " with spans"


@dataclass(frozen=True)
class Case:
    name: str
    set: str
    source: str
    folder: Path
    files: tuple[str, ...]
    shared_files: frozenset[str]
    flags: tuple[str, ...]
    origins: tuple[str, ...]
    label: str
    is_doubtful: bool


def cases_in(folder: Path) -> list[Case]:
    """Each case; and if the set has spans, each once more with them, as another set."""
    with open(folder / "cases.csv", newline="") as file:
        rows = list(csv.DictReader(file))
    if not any(row["component"] for row in rows):
        return []
    shared = frozenset.intersection(*(frozenset(row["files"].split()) for row in rows))
    cases = []
    for row in rows:
        flags = [f"--{flag}={row[flag]}" for flag in ("incident", "baseline", "slo") if row[flag]]
        topology = folder / row.get("topology", "topology.csv")
        cases.append(
            Case(
                row["case"],
                folder.name,
                SAME_SOURCE.get(folder.name, folder.name),
                folder,
                tuple(row["files"].split()),
                shared,
                (*flags, *[f"--topology={topology}"] * topology.is_file()),
                tuple(filter(None, row["component"].split(" + "))),
                row["label"],
                row.get("doubtful") == "1",
            )
        )
    if any(row.get("traces") for row in rows):
        cases += [
            replace(case, set=case.set + WITH_SPANS, files=(*case.files, *row["traces"].split()))
            for case, row in zip(cases, rows)
        ]
    return cases


def tabulate(binary: Path, case: Case) -> Any:
    """The table of evidence, as the store keeps it."""
    with tempfile.TemporaryDirectory() as folder:
        inputs = []
        for number, name in enumerate(case.files):  # a file's own name may give the answer away
            hidden = (
                name if name in case.shared_files else f"input-{number}.{name.split('.', 1)[1]}"
            )
            inputs.append(Path(folder, hidden))
            inputs[-1].symlink_to(case.folder / name)
        store = Path(folder, "store.db")
        done = subprocess.run(
            [binary, "diagnose", *inputs, *case.flags, "--store", store],
            capture_output=True,
            text=True,
            cwd=folder,
        )
        if done.returncode != 0:
            raise RuntimeError(f"{case.set}, {case.name}: {done.stderr}")
        with closing(sqlite3.connect(store)) as database:
            return json.loads(database.execute("SELECT diagnosis FROM evidence").fetchone()[0])[
                "table"
            ]
