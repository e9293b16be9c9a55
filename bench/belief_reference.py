"""Checks the belief network's posteriors against pyAgrum's, and keeps pyAgrum's for the tests.

    micromamba create -y -p build/pyagrum -c conda-forge pyagrum
    build/pyagrum/bin/python bench/belief_reference.py build/culprit

Each case is a `culprit beliefs --json` export. A Gaussian leaf becomes a true-or-false child that
is seen to be true, with chances in proportion to the densities at its finding. What is kept is the
whole network with pyAgrum's answers, so it stays a test of the engine when the priors change.
"""
import json
import math
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import pyagrum

ROOT = Path(__file__).resolve().parent.parent
REFERENCE = ROOT / "tests" / "belief" / "pyagrum.jsonl"
TOLERANCE = 1e-9
Node = dict[str, Any]
KEPT = ("name", "form", "parents", "rows", "strengths", "leak", "finding")

EXPERT = """
inputs: metrics.csv
network:
  tiers: {web: [cpu], api: [cpu], db: [cpu, disk, memory]}
  problems: {backup: [db/disk, db/cpu]}
  sensors:
    load: {watches: workload, series: web_requests_*}
    io: {watches: [db/disk, db/cpu], kind: correlation, series: db_disk_*}
    slow: {watches: [web, api], series: api_latency_*}
  arcs: [db/memory -> db/disk inverse 0.8, db -> api 0.7, api -> web direct 0.3]
"""
WINDOWS = """start,duration,component,part
2026-03-02T11:00Z,10min,none,
2026-03-02T12:00Z,10min,db,disk
2026-03-02T12:10Z,10min,db,disk
2026-03-02T12:20Z,10min,db,disk
"""
CASES = [
    "--config expert.yaml",
    "--config expert.yaml --given io=0.8 --given slow=0.6 --given load=0.1",
    "--config expert.yaml --store expert.db --given io=0.6 --given load=0.9 --given backup=no",
    "--config expert.yaml --store expert.db --given db/disk=yes --given web/cpu/sensor=0.7",
]


def chances(node: Node) -> list[float]:
    """That the node is true, per state of its parents; the first parent is the lowest bit."""
    if node["form"] == "table":
        return [row["anomalous"] / (row["anomalous"] + row["healthy"]) for row in node["rows"]]
    if node["form"] == "noisy_or":
        return [1 - (1 - node["leak"]) * math.prod(
            1 - strength for bit, strength in enumerate(node["strengths"]) if state >> bit & 1)
            for state in range(2 ** len(node["parents"]))]
    densities = [math.exp(-((node["finding"] - row["mean"]) / row["deviation"]) ** 2 / 2)
                 / row["deviation"] for row in node["rows"]]
    return [density / max(densities) for density in densities]


def posteriors(export: dict[str, Any]) -> dict[str, float]:
    nodes = [node for node in export["nodes"]
             if node["form"] != "gaussian" or node["finding"] is not None]
    network = pyagrum.BayesNet()
    for node in nodes:
        network.add(pyagrum.RangeVariable(node["name"], "", 0, 1))
        for parent in node["parents"]:
            network.addArc(parent, node["name"])
        network.cpt(node["name"]).fillWith(
            [value for chance in chances(node) for value in (1 - chance, chance)])
    engine = pyagrum.LazyPropagation(network)
    engine.setEvidence({node["name"]: 1 if node["form"] == "gaussian" else int(node["finding"])
                        for node in nodes if node["finding"] is not None})
    return {node["name"]: float(engine.posterior(node["name"])[1])
            for node in nodes if node["finding"] is None}


def exports(culprit: Path) -> list[dict[str, Any]]:
    with tempfile.TemporaryDirectory() as scratch:
        def run(arguments: str) -> bytes:
            return subprocess.check_output([str(culprit), *arguments.split()], cwd=scratch)

        shutil.copytree(ROOT / "examples" / "shop", scratch, dirs_exist_ok=True)
        Path(scratch, "expert.yaml").write_text(EXPERT, encoding="utf-8")
        Path(scratch, "windows.csv").write_text(WINDOWS, encoding="utf-8")
        run("train --windows windows.csv --config expert.yaml --store expert.db")
        return [json.loads(run(f"beliefs --json {case}")) for case in CASES]


def main(culprit: Path) -> None:
    differences: list[float] = []
    lines = []
    for export in exports(culprit):
        theirs = posteriors(export)
        differences += (abs(node["probability"] - theirs[node["name"]])
                        for node in export["nodes"] if node["name"] in theirs)
        nodes = [{key: node[key] for key in KEPT if node.get(key) is not None}
                 | {"probability": theirs.get(node["name"])} for node in export["nodes"]]
        lines.append(json.dumps({"nodes": nodes}, separators=(",", ":")) + "\n")
    print(f"{len(differences)} posteriors in {len(lines)} networks; the largest difference from "
          f"pyAgrum {pyagrum.__version__} is {max(differences):.1e}")
    REFERENCE.write_text("".join(lines), encoding="utf-8")
    sys.exit(max(differences) > TOLERANCE)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
