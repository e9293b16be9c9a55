#!/usr/bin/python3
"""One stream of remote write, to `culprit serve` and to VictoriaMetrics; or polled from Prometheus.

bench/remote_write.c makes the stream. Most of the window is sent in bulk, to save time.
The rest come as from a Prometheus, one sample to a series, and only they count for CPU. Then a disk
fills up. It fails unless the message names that service, or if a figure misses its floor.
"""
import argparse
import json
import os
import queue
import socket
import subprocess
import sys
import tempfile
import threading
import time
import urllib.error
import urllib.request
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

from measure import BINARY, Command, print_table
from programs import build_bench
from prometheus import PROGRAMS

SERIES_PER_SERVICE, FAN_OUT = 500, 4
STEP, WINDOW, BULK_BATCH, INCIDENT = 15, 360, 30, 3
PATIENCE = 3600
START = (int(time.time()) // 3600 - 3) * 3600
OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@dataclass(frozen=True)
class Server:
    process: subprocess.Popen[bytes]
    url: str

    def ask(self, path: str) -> str:
        with OPENER.open(self.url + path, timeout=PATIENCE) as answer:
            return str(answer.read().decode())

    def cpu_seconds(self) -> float:
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def peak_bytes(self) -> int:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return 1024 * int(status.partition("VmHWM:")[2].split()[0])

    def await_epoch(self, epoch: int) -> Any:
        """For culprit: returns its status, once it has judged all before `epoch`."""
        end = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(START + epoch * STEP))
        deadline = time.monotonic() + PATIENCE
        while ((status := json.loads(self.ask("/api/v1/status")))["end"] or "") < end:
            if status["error"] or time.monotonic() > deadline:
                sys.exit(f"culprit did not get to {end}: {status}")
            time.sleep(0.2)
        return status


@contextmanager
def launch(command: Command, address_flag: str, health: str, folder: Path) -> Iterator[Server]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    with subprocess.Popen([*command, f"{address_flag}={address}"], cwd=folder,
                          stdout=subprocess.DEVNULL) as process:
        try:
            server = Server(process, f"http://{address}")
            while process.poll() is None:
                try:
                    server.ask(health)
                    break
                except urllib.error.URLError:
                    time.sleep(0.1)
            yield server
        finally:
            process.kill()


def serve(binary: Path, flags: list[str], folder: Path) -> AbstractContextManager[Server]:
    return launch([binary, "serve", *flags], "--listen", "/healthz", folder)


@dataclass(frozen=True)
class Stream:
    sender: Path
    services: int
    live: int  # epochs

    def send(self, server: Server, first: int, end: int, batch: int = 1) -> int:
        """Returns how many samples."""
        numbers = (self.services, 1000 * START, first, end, batch, WINDOW)
        return int(subprocess.check_output([self.sender, f"{server.url}/api/v1/write",
                                            *map(str, numbers)]))

    def configure(self, folder: Path, **more: object) -> None:
        calls: dict[str, list[str]] = {}
        for callee in range(1, self.services):
            calls.setdefault(f"service{(callee - 1) // FAN_OUT}", []).append(f"service{callee}")
        config = {"store": "store.db", "step": f"{STEP}s", "topology": calls,
                  "serve": {"window": f"{WINDOW * STEP}s"},
                  "slo": 'avg(request_latency_seconds{job="service0"}) < 0.15'} | more
        (folder / "culprit.yaml").write_text(json.dumps(config))


@contextmanager
def webhook(messages: "queue.Queue[Any]") -> Iterator[str]:
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            messages.put(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(204)
            self.end_headers()

        def log_message(self, *_: Any) -> None:
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def push_culprit(stream: Stream, binary: Path, folder: Path) -> dict[str, float]:
    messages: "queue.Queue[Any]" = queue.Queue()
    with webhook(messages) as url:
        stream.configure(folder, notify={"url": url})
        with serve(binary, ["--receive"], folder) as server:
            stream.send(server, 0, WINDOW - stream.live, BULK_BATCH)
            server.await_epoch(WINDOW - stream.live)
            began = server.cpu_seconds()
            samples = stream.send(server, WINDOW - stream.live, WINDOW + INCIDENT - 1)
            server.await_epoch(WINDOW + INCIDENT - 1)
            samples += stream.send(server, WINDOW + INCIDENT - 1, WINDOW + INCIDENT)
            sent, sent_cpu = time.monotonic(), server.cpu_seconds()
            cause = messages.get(timeout=PATIENCE)["incident"]["causes"][0]["component"]
            if cause != f"service{stream.services * 2 // 3}":
                sys.exit(f"the fault was taken for one in {cause}")
            return {"wait": time.monotonic() - sent, "wait_cpu": server.cpu_seconds() - sent_cpu,
                    "cpu": server.cpu_seconds() - began, "samples": samples,
                    "peak": server.peak_bytes(),
                    "disk": sum(path.stat().st_size for path in folder.glob("*-pushed/*/*"))}


def push_peer(stream: Stream, folder: Path) -> dict[str, float]:
    command: Command = [PROGRAMS / "victoria-metrics", "-storageDataPath=peer",
                        "-loggerLevel=ERROR"]
    with launch(command, "-httpListenAddr", "/health", folder) as server:
        stream.send(server, 0, WINDOW - stream.live, BULK_BATCH)
        server.ask("/internal/force_flush")
        began = server.cpu_seconds()
        samples = stream.send(server, WINDOW - stream.live, WINDOW + INCIDENT)
        server.ask("/internal/force_flush")
        return {"cpu": server.cpu_seconds() - began, "samples": samples,
                "peak": server.peak_bytes()}


def compare(stream: Stream, binary: Path) -> bool:
    """Returns whether every floor holds."""
    tenth = Stream(stream.sender, stream.services // 10, stream.live)
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        small = push_culprit(tenth, binary, Path(first))
        own = push_culprit(stream, binary, Path(second))
        peer = push_peer(stream, Path(second))
    growth = [own[name] / small[name] for name in ("peak", "cpu")]
    print_table(["", "culprit", "VictoriaMetrics", "Floor", "Goal"], [
        ["peak memory", *(f"{run['peak'] / 1e9:.2f} GB" for run in (own, peer)), "4 GB", "2 GB"],
        ["CPU per sample", *(f"{1e9 * run['cpu'] / run['samples']:.0f} ns" for run in (own, peer)),
         "the peer's", "a third of it"],
        ["last sample to message", f"{own['wait']:.1f} s ({own['wait_cpu']:.1f} s of CPU)", "",
         "15 s", "2 s"],
        ["ten times the series: memory, CPU", "{:.1f}, {:.1f}".format(*growth), "", "12", "10"]])
    print(f"\nculprit keeps {own['disk'] / 1e9:.1f} GB on disk. A tenth of the series take "
          f"{small['peak'] / 1e9:.2f} GB, {1e9 * small['cpu'] / small['samples']:.0f} ns a sample, "
          f"and {small['wait']:.1f} s to the message.")
    return (own["peak"] <= 4e9 and own["cpu"] <= peer["cpu"] and own["wait"] <= 15
            and max(growth) <= 12)


def poll(stream: Stream, binary: Path) -> bool:
    """Returns whether it stays under 4 kB a series."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "prometheus.yml").touch()
        command: Command = [PROGRAMS / "prometheus", "--web.enable-remote-write-receiver",
                            "--config.file=prometheus.yml", "--storage.tsdb.path=data",
                            "--log.level=error"]
        with serve(binary, ["--store", "empty.db"], folder) as idle:
            empty = idle.peak_bytes()
        with launch(command, "--web.listen-address", "/-/ready", folder) as prometheus:
            stream.send(prometheus, 0, WINDOW + INCIDENT + 1, BULK_BATCH)
            stream.configure(folder, prometheus={"url": prometheus.url, "max_series": 10**7})
            clock = str(START + (WINDOW + INCIDENT + 1) * STEP)
            with serve(binary, ["--clock", clock], folder) as server:
                series = server.await_epoch(WINDOW + INCIDENT - 1)["series"]
                incidents = json.loads(server.ask("/api/v1/incidents"))["total"]
                each = (server.peak_bytes() - empty) / series
    print(f"{series:,} series polled, {incidents} incident diagnosed: {each:,.0f} bytes a series "
          f"beyond the empty process's {empty / 1e6:.0f} MB")
    return bool(each <= 4000)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=BINARY.parent)
    parser.add_argument("--series", type=int, default=1_000_000)
    parser.add_argument("--live", type=int, default=90, help="epochs; it learns once in 90")
    parser.add_argument("--poll", action="store_true", help="through a Prometheus")
    options = parser.parse_args()
    stream = Stream(build_bench(options.build, "remote_write").resolve(),
                    options.series // SERIES_PER_SERVICE, options.live)
    if not (poll if options.poll else compare)(stream, (options.build / "culprit").resolve()):
        sys.exit("\na floor is missed")


if __name__ == "__main__":
    main()
