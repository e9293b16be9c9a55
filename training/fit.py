#!/usr/bin/env python3
"""Fits model/weights.txt to a corpus, and prints how right it is with each source left out."""
import argparse
import json
import os
import subprocess
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import simulation
from corpus import WITH_SPANS, Case, cases_in, tabulate
from figures import Answer, figures_print

ROOT = Path(__file__).resolve().parent.parent
SIMULATED = "simulated"
CASES_PER_SOURCE = 60  # that each source counts as, whatever it has: cases of one system are alike
SIMULATED_SOURCES = 3  # the simulation has some twenty kinds of case, where a recording has a few
HEADER = (
    "# Written by scripts/fit. Do not edit. src/engine/belief/terms.def says what each term is.\n"
)


def weights_fit(program: Path, cases: list[Case], tables: list[Any]) -> Any:
    """The program reads a lesson a line, and returns the weights and two answers to each."""
    sizes = Counter(case.set for case in cases)
    sets = Counter(source for source, _ in {(case.source, case.set) for case in cases})
    shares = {case.set: 1 / sets[case.source] / sizes[case.set] for case in cases}
    shares[SIMULATED] *= SIMULATED_SOURCES
    with tempfile.NamedTemporaryFile("w") as file:
        for case, table in zip(cases, tables):
            print(
                json.dumps(
                    {
                        "instance": case.set,
                        "source": case.source,
                        "doubtful": case.is_doubtful,
                        "simulated": case.set == SIMULATED,
                        "count": CASES_PER_SOURCE * shares[case.set],
                        "start": "2000-01-01T00:00:00Z",
                        "end": "2000-01-02T00:00:00Z",
                        "table": table,
                        "workload": case.label == "workload",
                        "unmeasured": case.label == "unmeasured",
                        "origins": [{"component": name} for name in case.origins],
                    }
                ),
                file=file,
            )
        file.flush()
        return json.loads(subprocess.check_output([program, file.name]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=lambda path: Path(path).resolve())
    parser.add_argument("--build", type=lambda path: Path(path).resolve(), default=ROOT / "build")
    parser.add_argument("--output", type=Path, default=ROOT / "model/weights.txt")
    options = parser.parse_args()
    cases = [
        case
        for path in sorted(options.corpus.glob("*/cases.csv"))
        for case in cases_in(path.parent)
    ]
    if not cases:
        parser.error(f"no folder of {options.corpus} has a cases.csv that names components")
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:
        simulation.set_write(Path(folder, SIMULATED))
        cases += cases_in(Path(folder, SIMULATED))
        tables = list(pool.map(partial(tabulate, options.build / "culprit"), cases))
    fit = weights_fit(options.build / "fit_weights", cases, tables)
    options.output.write_text(
        HEADER
        + "".join(f"{name} {round(weight, 3) + 0:.3f}\n" for name, weight in fit["weights"].items())
    )
    for key, title in ("left_out", "Left out"), ("fitted", "Fitted"):
        answers = [
            Answer.of(case, both[key])
            for case, both in zip(cases, fit["answers"])
            if case.set != SIMULATED
        ]
        for suffix in "", WITH_SPANS:
            some = [
                answer for answer in answers if answer.case.set.endswith(WITH_SPANS) == bool(suffix)
            ]
            if some:
                figures_print(title + suffix, some)


if __name__ == "__main__":
    main()
