#!/usr/bin/env python3
"""How often culprit is right on labelled recordings once it is taught, and in recall.

Each folder of CORPUS has a cases.csv, with the columns files, baseline, incident, slo, component,
label and fold, and may have a topology.csv.
"""
import argparse
import csv
import json
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from measure import BINARY, print_table

FLAGS = ("incident", "baseline", "slo")
Incident = dict[str, Any]


@dataclass(frozen=True)
class Case:
    arguments: list[str]
    component: str
    label: str
    fold: str

    def diagnose(self, *more: str) -> Incident:
        output = subprocess.check_output([BINARY, "diagnose", "--json", *self.arguments, *more],
                                         stderr=subprocess.DEVNULL)
        incident: Incident = json.loads(output)["incidents"][0]
        return incident

    def is_first(self, incident: Incident) -> bool:
        return any(cause["component"] == self.component for cause in incident["causes"][:1])


def cases_in(folder: Path) -> list[Case]:
    shared = [f"--topology={path}" for path in folder.glob("topology.csv")]
    with open(folder / "cases.csv", newline="") as file:
        return [Case([*(str(folder / name) for name in row["files"].split()), *shared,
                      *(f"--{flag}={row[flag]}" for flag in FLAGS if row[flag])],
                     row["component"], row["label"], row["fold"]) for row in csv.DictReader(file)]


def tally(marks: Iterable[bool]) -> str:
    listed = list(marks)
    return f"{sum(listed)}/{len(listed)}" if listed else "-"


def held_out(cases: list[Case], taught: list[bool]) -> Iterator[tuple[Case, Incident]]:
    """Each case that is not `taught`, diagnosed with a store that holds only those that are."""
    with tempfile.TemporaryDirectory() as folder:
        store, trial = f"{folder}/taught.db", f"{folder}/trial.db"
        for case in (case for case, is_taught in zip(cases, taught) if is_taught):
            identifier = case.diagnose("--store", store)["id"]
            component = ["--component", case.component] if case.component else []
            subprocess.check_output([BINARY, "annotate", identifier, "--store", store,
                                     "--label", case.label, *component])
        for case in (case for case, is_taught in zip(cases, taught) if not is_taught):
            shutil.copy(store, trial)
            yield case, case.diagnose("--store", trial)


def taught_row(cases: list[Case]) -> list[str]:
    faults = [case for case in cases if case.component]
    return [tally(case.is_first(case.diagnose()) for case in faults),
            tally(case.is_first(incident) for third in range(3) for case, incident
                  in held_out(faults, [i % 3 != third for i in range(len(faults))]))]


def recall_row(cases: list[Case]) -> list[str]:
    found = [pair for fold in sorted({case.fold for case in cases})
             for pair in held_out(cases, [case.fold == fold for case in cases])]
    return [
        tally(any(match["label"] == case.label for match in incident["similar"][:1])
              for case, incident in found),
        tally(incident["known_as"] is not None for _, incident in found),
        tally(incident["known_as"] == case.label for case, incident in found
              if incident["known_as"]),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("sets", nargs="+", help="folders of the corpus")
    options = parser.parse_args()
    sets = {name: cases_in(options.corpus / name) for name in options.sets}
    located = [name for name, cases in sets.items() if any(case.component for case in cases)]
    print_table(["", "First", "First, taught"],
                [[name, *taught_row(sets[name])] for name in located])
    print()
    print_table(["", "Nearest is right", "Named", "Named rightly"],
                [[name, *recall_row(cases)] for name, cases in sets.items() if name not in located])


if __name__ == "__main__":
    main()
