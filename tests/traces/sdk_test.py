"""Four services with OpenTelemetry's JS SDK, and a proxy that begins to delay one link:

    web -> catalog
        -> checkout -> (proxy) -> payments
"""

import fcntl
import filecmp
import os
import shutil
import socket
import subprocess
import tempfile
import threading
import time
import unittest
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from socketserver import BaseRequestHandler, TCPServer, ThreadingTCPServer
from typing import Any

from tests.traces.programs import ROOT, between, culprit, diagnose

SDK = Path(__file__).resolve().parent / "sdk"
INSTALLED = ROOT / "build/opentelemetry"
LEAST_DELAY_SECONDS = 0.25
STEP_SECONDS = 0.2


def sdk_install() -> None:
    INSTALLED.mkdir(parents=True, exist_ok=True)
    with (SDK / "package.json").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        done = INSTALLED / "installed.json"
        if not (done.exists() and filecmp.cmp(done, SDK / "package-lock.json", shallow=False)):
            shutil.copytree(SDK, INSTALLED, dirs_exist_ok=True)
            subprocess.run(["npm", "ci", "--prefer-offline", "--loglevel=error"], cwd=INSTALLED,
                           check=True, stdout=subprocess.DEVNULL)
            shutil.copy(SDK / "package-lock.json", done)


def serve(stack: ExitStack, server: TCPServer) -> int:
    stack.enter_context(server)
    threading.Thread(target=server.serve_forever, args=(0.01,)).start()
    stack.callback(server.shutdown)
    return int(server.server_address[1])


def collector_start(stack: ExitStack, folder: Path) -> str:
    """It writes each request's body as a line of traces.jsonl or, for Zipkin's, spans.jsonl."""
    lock = threading.Lock()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            while "Transfer-Encoding" in self.headers and (size := int(self.rfile.readline(), 16)):
                body += self.rfile.read(size + 2)[:-2]
            with lock, (folder / f"{Path(self.path).name}.jsonl").open("ab") as file:
                file.write(body + b"\n")
            self.send_response(200)
            self.end_headers()

        def log_message(self, *_: Any) -> None:
            pass

    return f"http://127.0.0.1:{serve(stack, ThreadingHTTPServer(('127.0.0.1', 0), Handler))}"


def proxy_start(stack: ExitStack, port: int, delay: Callable[[], float]) -> int:
    def copy(source: socket.socket, target: socket.socket, delays: bool) -> None:
        with suppress(OSError):
            while data := source.recv(65536):
                time.sleep(delay() if delays else 0)
                target.sendall(data)
            target.shutdown(socket.SHUT_WR)

    class Handler(BaseRequestHandler):
        def handle(self) -> None:
            with socket.create_connection(("127.0.0.1", port)) as callee:
                answers = threading.Thread(target=copy, args=(callee, self.request, False))
                answers.start()
                copy(self.request, callee, True)
                answers.join()

    server = ThreadingTCPServer(("127.0.0.1", 0), Handler)
    server.daemon_threads = True
    server.socket.listen(128)
    return serve(stack, server)


def service_start(stack: ExitStack, folder: Path, name: str, *arguments: str) -> int:
    log = stack.enter_context((folder / "app.log").open("a"))
    process = stack.enter_context(subprocess.Popen(
        ["node", "--no-warnings", SDK / "service.js", name, *arguments], stdin=subprocess.PIPE,
        stdout=subprocess.PIPE, stderr=log,
        env=os.environ | {"NODE_PATH": str(INSTALLED / "node_modules")}))
    assert process.stdout
    return int(process.stdout.readline())


def request(port: int, item: int) -> float:
    """Returns how long it took."""
    start = time.time()
    with closing(HTTPConnection("127.0.0.1", port)) as connection:
        connection.request("GET", f"/buy/{item}")
        connection.getresponse().read()
    return time.time() - start


def load(port: int, seconds: float) -> tuple[str, float]:
    """15 requests a second, however long they take. Returns when, and the slowest one's time."""
    start = time.time()
    with ThreadPoolExecutor(64) as pool:
        answers = []
        for item in range(int(15 * seconds)):
            answers.append(pool.submit(request, port, item))
            time.sleep(1 / 15)
        end = time.time()
    return between(start + STEP_SECONDS, end), max(answer.result() for answer in answers)


def record(folder: Path) -> list[str]:
    """Returns the flags that say when the link was slow."""
    delay = 0.0
    with ExitStack() as stack:
        collector = collector_start(stack, folder)
        payments = service_start(stack, folder, "payments", collector)
        proxy = proxy_start(stack, payments, lambda: delay)
        catalog = service_start(stack, folder, "catalog", collector)
        checkout = service_start(stack, folder, "checkout", collector,
                                 f"http://127.0.0.1:{proxy}/charge")
        web = service_start(stack, folder, "web", collector, f"http://127.0.0.1:{catalog}/item",
                            f"http://127.0.0.1:{checkout}/order")
        load(web, 0.4)  # Node is slow until it has compiled its code
        baseline, slowest = load(web, 2.8)
        delay = max(LEAST_DELAY_SECONDS, 3 * slowest)  # a fault also on a busy machine
        incident, _ = load(web, 1.4)
    return ["--baseline", baseline, "--incident", incident, "--step", f"{STEP_SECONDS}s"]


class SlowLink(unittest.TestCase):
    folder: Path
    flags: list[str]

    @classmethod
    def setUpClass(cls) -> None:
        sdk_install()
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.flags = record(cls.folder)

    def test_the_link_is_blamed_from_either_format(self) -> None:
        for name in "traces.jsonl", "spans.jsonl":
            with self.subTest(name):
                incident = diagnose(self.folder / name, *self.flags)
                # A cause is a component, and this link is all that lies between these two.
                self.assertIn(incident["causes"][0]["component"], ["checkout", "payments"])
                self.assertEqual(incident["causes"][0]["part"], "network")
                added = incident["added_time"]
                self.assertEqual((added["component"], added["operation"]), ("web", "GET /buy/<*>"))
                part = added["parts"][0]
                self.assertEqual((part["kind"], part["caller"], part["callee"], part["operation"]),
                                 ("gap", "checkout", "payments", "GET /charge"))
                self.assertGreater(part["incident_seconds"], LEAST_DELAY_SECONDS)

    def test_the_report_links_to_a_slow_trace_and_has_its_log_line(self) -> None:
        arguments = [f"{self.folder}/traces.jsonl", f"{self.folder}/app.log", *self.flags,
                     "--trace-url", "https://traces.example/trace/{trace_id}"]
        slow = diagnose(*arguments)["added_time"]["incident_trace"]
        self.assertIn(slow["id"], (self.folder / "traces.jsonl").read_text())
        self.assertIn(slow["id"], slow["log_line"])
        self.assertEqual([hop["component"] for hop in slow["hops"]],
                         ["web", "catalog", "checkout", "payments"])
        report = " ".join(culprit("diagnose", *arguments).split())
        self.assertIn("between checkout and payments (GET /charge)", report)
        self.assertIn(f"Slow trace https://traces.example/trace/{slow['id']}", report)
