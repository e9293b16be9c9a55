#!/usr/bin/env python3
"""How often three other tools' rules rank the true component first, on labelled metrics.

The rules are written anew from their descriptions. Each scores every series, and blames the
`service` label of the highest. Where cases name no baseline, a rule gets its best of four.
"""
import argparse
import csv
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from measure import print_table

BASELINE_SECONDS = (600, 1800, 3600, 86400)
Rule = Callable[[pd.DataFrame, pd.DataFrame], pd.Series]


def varies(window: pd.DataFrame) -> pd.Series:
    """RCAEval drops a series that is constant in either window."""
    return window.max() > window.min()


def n_sigma(baseline: pd.DataFrame, incident: pd.DataFrame) -> pd.Series:
    """As in RCAEval (Pham et al., 2025)."""
    spread = baseline.std(ddof=0)
    return ((incident.max() - baseline.mean()) / spread)[varies(baseline) & varies(incident)]


def baro(baseline: pd.DataFrame, incident: pd.DataFrame) -> pd.Series:
    """BARO's RobustScorer (Pham, Ha and Zhang, FSE 2024)."""
    low, middle, high = baseline.quantile([0.25, 0.5, 0.75]).to_numpy()
    spread = np.where(high > low, high - low, baseline.std())
    return ((incident.max() - middle) / spread)[varies(baseline) & varies(incident)]


def volume(baseline: pd.DataFrame, incident: pd.DataFrame) -> pd.Series:
    """Netdata's: the mean's relative change, times the share of the time spent on that side."""
    usual = baseline.mean()
    change = incident.mean() - usual
    share = (incident > usual).mean().where(change > 0, (incident < usual).mean())
    return (change / usual).abs().where(usual != 0, 1) * share


RULES: dict[str, Rule] = {"BARO": baro, "N-sigma": n_sigma, "Netdata's volume": volume}


@cache
def metrics_in(folder: Path, files: str) -> pd.DataFrame:
    return pd.concat(pd.read_csv(folder / name, index_col="time")
                     for name in files.split() if ".csv" in name).astype(float).copy()


def is_right(rule: Rule, folder: Path, case: dict[str, str], baseline_seconds: int) -> bool:
    metrics = metrics_in(folder, case["files"])
    onset = int(case["incident"].split("..")[0])
    windows = []
    for times in (case["baseline"] or f"{onset - baseline_seconds}..{onset}", case["incident"]):
        start, end = map(int, times.split(".."))
        windows.append(metrics[(metrics.index >= start) & (metrics.index < end)])
    scores = rule(*windows).dropna()
    blamed = re.search('service="([^"]*)"', str(scores.idxmax())) if len(scores) else None
    return blamed is not None and blamed[1] == case["component"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    rows, shares = [], []
    for path in sorted(parser.parse_args().corpus.glob("*/cases.csv")):
        with open(path, newline="") as file:
            faults = [case for case in csv.DictReader(file)
                      if case["component"] and case.get("doubtful") != "1"]
        if faults and ".csv" in faults[0]["files"]:
            lengths = BASELINE_SECONDS[:1] if faults[0]["baseline"] else BASELINE_SECONDS
            best = [max(sum(is_right(rule, path.parent, case, seconds) for case in faults)
                        for seconds in lengths) for rule in RULES.values()]
            rows.append([path.parent.name, *(f"{count}/{len(faults)}" for count in best)])
            shares.append([count / len(faults) for count in best])
    print_table(["", *RULES], [*rows, ["mean", *(f"{mean:.3f}" for mean in np.mean(shares, 0))]])


if __name__ == "__main__":
    main()
