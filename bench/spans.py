#!/usr/bin/python3
"""Time `culprit diagnose` on a gigabyte of OTLP JSON, beside DuckDB taking the median gap per call.

The file is synthetic: an hour of a shop of six services, a batch a line, with the attributes that
OpenTelemetry's HTTP instrumentation sets. For ten minutes the link from checkout to payments adds
200 ms. Both programs must find that link. Then culprit reads ten times the spans from a pipe.
DuckDB is conda-forge's duckdb-cli.
"""
import argparse
import json
import os
import random
import sys
import tempfile
import threading
from collections import defaultdict
from pathlib import Path
from typing import TextIO

from measure import BINARY, Measurement, measure, print_table

START = 1_772_442_000
SECONDS = 3600
FAULT = range(START + 2400, START + 3000)
BATCH = 512
BYTES_PER_TRACE = 5580
CALLS = {"web": ["cart", "catalog", "checkout"], "checkout": ["payments", "stock"]}
OBJECTIVE = 'span_service_latency_p50_seconds{service="web"} < 0.15'

DUCKDB = """
with spans as (
    select service, span.traceId as trace, span.spanId as id, span.parentSpanId as parent,
           span.startTimeUnixNano as start, span.endTimeUnixNano - span.startTimeUnixNano as ns
    from (select service, unnest(scope.spans) as span from (
        select r.resource.attributes[1].value.stringValue as service, unnest(r.scopeSpans) as scope
        from (select unnest(resourceSpans) as r from read_json('FILE', format = 'newline_delimited',
            columns = {resourceSpans: 'struct(
                resource struct(attributes struct(value struct(stringValue text))[]),
                scopeSpans struct(spans struct(traceId text, spanId text, parentSpanId text,
                    startTimeUnixNano bigint, endTimeUnixNano bigint)[])[])[]'})))))
select client.service, server.service, median(client.ns - server.ns) as gap
from spans client join spans server on server.trace = client.trace and server.parent = client.id
where client.service <> server.service
group by 1, 2, client.start // 60000000000 order by gap desc limit 1
"""


def attributes(values: dict[str, str | int]) -> str:
    return json.dumps([{"key": key, "value": {"stringValue" if isinstance(value, str) else
                                              "intValue": value}}
                       for key, value in values.items()], separators=(",", ":"))


class Shop:
    """Writes a service's spans whenever it has a batch of them, as an SDK does."""

    def __init__(self, file: TextIO) -> None:
        self.file = file
        self.random = random.Random(1)
        self.waiting: dict[str, list[str]] = defaultdict(list)
        self.server = [attributes({
            "http.request.method": "GET", "url.path": f"/items/{item}", "url.scheme": "http",
            "http.response.status_code": 200, "tenant": f"tenant-{item % 7}",
        }) for item in range(1000)]
        self.client = {name: attributes({
            "http.request.method": "GET", "server.address": name, "server.port": 8080,
            "http.response.status_code": 200,
        }) for names in CALLS.values() for name in names}

    def flush(self, service: str) -> None:
        resource = attributes({"service.name": service, "service.version": "1.4.0"})
        self.file.write(f'{{"resourceSpans":[{{"resource":{{"attributes":{resource}}},"scopeSpans":'
                        f'[{{"spans":[{",".join(self.waiting.pop(service))}]}}]}}]}}\n')

    def span(self, service: str, ids: tuple[str, str, str], kind: int, times: tuple[int, int],
             details: str) -> None:
        self.waiting[service].append(
            f'{{"traceId":"{ids[0]}","spanId":"{ids[1]}","parentSpanId":"{ids[2]}","name":"GET",'
            f'"kind":{kind},"startTimeUnixNano":"{times[0]}","endTimeUnixNano":"{times[1]}",'
            f'"attributes":{details},"status":{{}},"flags":257}}')
        if len(self.waiting[service]) == BATCH:
            self.flush(service)

    def serve(self, service: str, trace: str, parent: str, start: int) -> int:
        """Returns when the request ends."""
        own = f"{self.random.getrandbits(64):016x}"
        now = start + int(self.random.lognormvariate(15, 0.5))
        for callee in CALLS.get(service, []):
            call = f"{self.random.getrandbits(64):016x}"
            gap = int(self.random.lognormvariate(13, 0.3))
            gap += 200_000_000 if callee == "payments" and now // 10**9 in FAULT else 0
            end = self.serve(callee, trace, call, now + gap // 2) + gap // 2
            self.span(service, (trace, call, own), 3, (now, end), self.client[callee])
            now = end
        self.span(service, (trace, own, parent), 2, (start, now), self.random.choice(self.server))
        return now


def write_spans(path: Path, traces: int) -> None:
    with path.open("w") as file:
        shop = Shop(file)
        for number in range(traces):
            shop.serve("web", f"0{shop.random.getrandbits(124):031x}", "",
                       START * 10**9 + number * SECONDS * 10**9 // traces)
        for service in list(shop.waiting):
            shop.flush(service)


def write_copies(path: Path, pipe: Path, copies: int) -> None:
    with pipe.open("wb") as out:
        for copy in range(copies):
            with path.open("rb") as file:
                for line in file:
                    out.write(line.replace(b'"traceId":"0', b'"traceId":"%x' % copy))


def diagnose(binary: Path, path: Path, repeats: int) -> Measurement:
    run = measure([binary, "diagnose", path, "--slo", OBJECTIVE, "--json"], repeats)
    [incident] = json.loads(run.output)["incidents"]
    part = incident["added_time"]["parts"][0]
    if (part["kind"], part["caller"], part["callee"]) != ("gap", "checkout", "payments"):
        sys.exit(f"the link was not found: {part}")
    return run


def figures(name: str, run: Measurement) -> list[str]:
    return [name, f"{run.wall_seconds:.2f}", f"{run.cpu_seconds:.2f}", f"{run.peak_mebibytes:.0f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=BINARY)
    parser.add_argument("--duckdb", default="duckdb")
    parser.add_argument("--megabytes", type=int, default=1000)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path, pipe = Path(folder, "spans.jsonl"), Path(folder, "pipe")
        traces = arguments.megabytes * 10**6 // BYTES_PER_TRACE
        write_spans(path, traces)
        print(f"{traces * 11:,} spans, {path.stat().st_size / 1e6:.0f} MB\n")
        ours = diagnose(arguments.binary, path, arguments.repeats)
        peer = measure([arguments.duckdb, "-csv", "-c", DUCKDB.replace("FILE", str(path))],
                       arguments.repeats)
        if "checkout,payments" not in peer.output:
            sys.exit(f"DuckDB did not find the link:\n{peer.output}")
        print_table(["", "seconds", "CPU seconds", "peak MiB"],
                    [figures("culprit diagnose", ours), figures("DuckDB, median gap", peer)])
        print(f"\n{peer.wall_seconds / ours.wall_seconds:.1f} times as fast, with "
              f"{ours.cpu_seconds / peer.cpu_seconds:.0%} of the CPU time and "
              f"{ours.peak_mebibytes / peer.peak_mebibytes:.0%} of the memory", flush=True)
        os.mkfifo(pipe)
        threading.Thread(target=write_copies, args=(path, pipe, 10), daemon=True).start()
        tenfold = diagnose(arguments.binary, pipe, repeats=1)
        print(f"Ten times the spans take {tenfold.peak_mebibytes:.0f} MiB")


if __name__ == "__main__":
    main()
