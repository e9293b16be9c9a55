"""Twelve hours of a made-up shop. The store beside this file watched the first ten."""

import json
import math
import os
import shutil
import subprocess
from pathlib import Path
from random import Random

HERE = Path(__file__).parent
CULPRIT = os.environ["CULPRIT"]
MIDNIGHT = 1772409600  # of 2026-03-02
MINUTES = 720
DISK = [*range(120, 150), *range(360, 390), *range(480, 500), *range(580, 610), *range(690, 720)]
CPU = [*range(240, 270), *range(500, 520)]

CONFIG = """\
inputs: [metrics.csv, db.log, changes.csv]
slo: web_latency_seconds < 500ms
topology: {web: [cache, db]}
instance: shop
"""
NETWORK = """\
network:
  tiers: {web: [cpu], db: [disk, cpu]}
  problems: {backup: db/disk}
  sensors:
    db_io: {watches: db/disk, series: "disk_busy*"}
  arcs: db -> web
"""
FILES = {
    "culprit.yaml": CONFIG,
    "expert.yaml": CONFIG + NETWORK,
    "changes.csv": "time,end,component,kind,text\n"
                   "2026-03-02T03:59:00Z,,web,deploy,v2\n"
                   "2026-03-02T05:20:00Z,2026-03-02T05:25:00Z,,job,reindex\n",
    "windows.csv": "start,duration,component,part\n"
                   "2026-03-02T06:00:00Z,30min,db,disk\n"
                   "2026-03-02T07:00:00Z,30min,none,\n",
    "keys.txt": "a\nb\na\nc\nb\n",
}


def metrics() -> str:
    noise = Random(1).random
    lines = ['time,web_requests_per_second,web_latency_seconds,web_cpu_percent,cache_cpu_percent,'
             '"disk_busy_percent{service=""db"",pod=""db-0""}",'
             '"disk_busy_percent{service=""db"",pod=""db-1""}"']
    for minute in range(MINUTES):
        load = 100 + 20 * math.sin(minute / 5)
        disk, cpu = minute in DISK, minute in CPU
        values = [load, 0.2 + 0.02 * noise() + disk + cpu, 0.3 * load + noise() + 55 * cpu,
                  math.nan if 350 <= minute < 400 else 0.1 * load + noise(),
                  0.15 * load + noise() + 75 * disk, 0.15 * load + noise()]
        lines.append(f"{MIDNIGHT + 60 * minute}," + ",".join(f"{value:.3f}" for value in values))
    return "\n".join(lines) + "\n"


def log() -> str:
    lines = []
    for minute in range(MINUTES):
        time = f"2026-03-02T{minute // 60:02}:{minute % 60:02}"
        user = ["ann", "bob", "cy", "di", "ed"][minute % 5]
        lines.append(f"{time}:05Z INFO session of {user} ended cleanly\n")
        if minute in DISK:
            lines += [f"{time}:{second}Z WARN page flush took {minute + second} ms\n"
                      for second in range(10, 60, 10)]
    return "".join(lines)


def tenants() -> str:
    """One of four tenants is slow for the last ten of forty minutes."""
    rows = [f'http_client_requests_total{{job="web",target="db",code="200"}} {minute} '
            f"{MIDNIGHT + 60 * minute}" for minute in range(40)]
    for tenant in range(4):
        for minute in range(40):
            seconds = 6 * minute + (100 * max(0, minute - 29) if tenant == 0 else 0)
            rows += [f'http_request_seconds_{part}{{job="web",tenant="t{tenant}"}} {value} '
                     f"{MIDNIGHT + 60 * minute}"
                     for part, value in (("count", 60 * minute), ("sum", seconds))]
    return "\n".join(rows) + "\n"


def spans() -> str:
    """As Zipkin has them. The database is slow for the last ten of forty minutes."""
    rows = []
    for request in range(400):
        start = (MIDNIGHT + 6 * request) * 10**6
        micros = 900_000 if request >= 300 else 20_000
        for depth, (service, kind) in enumerate(
                [("web", "SERVER"), ("web", "CLIENT"), ("db", "SERVER")]):
            parent = {"parentId": f"{depth:016x}"} if depth else {}
            rows.append({"traceId": f"{request + 1:032x}", "id": f"{depth + 1:016x}", **parent,
                         "name": "get", "kind": kind, "timestamp": start + 1000 * depth,
                         "duration": micros - 2000 * depth,
                         "localEndpoint": {"serviceName": service}})
    return json.dumps(rows)


def write(folder: Path) -> None:
    for name, text in {**FILES, "metrics.csv": metrics(), "db.log": log()}.items():
        (folder / name).write_text(text)
    (folder / "tenants.om").write_text(tenants())
    (folder / "tenants.yaml").write_text(
        "inputs: tenants.om\nslo: http_request_seconds:mean < 200ms\n")
    (folder / "spans.json").write_text(spans())
    (folder / "spans.yaml").write_text(
        'inputs: spans.json\nslo: span_service_latency_p99_seconds{service="web"} < 200ms\n')
    for kept in HERE.glob("*-[0-9]*.*"):
        shutil.copyfile(kept, folder / kept.name)


def culprit(folder: Path, *arguments: str) -> str:
    done = subprocess.run([CULPRIT, *arguments], cwd=folder, text=True, capture_output=True,
                          stdin=subprocess.DEVNULL, check=False)
    if done.returncode != 0:
        raise AssertionError(f"culprit {' '.join(arguments)}: {done.stderr}")
    return done.stdout
