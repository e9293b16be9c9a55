"""`--jaeger` against the real Jaeger, with the traces of its HotROD and some that are posted."""

import json
import os
import socket
import subprocess
import tempfile
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

from tests.traces.programs import ROOT, between, culprit, diagnose, wait_for

PROGRAMS = ROOT / "build/jaeger/bin"
LISTENERS = ["admin.http.host-port", "collector.grpc-server.host-port",
             "collector.http-server.host-port", "collector.zipkin.host-port",
             "http-server.host-port", "processor.jaeger-binary.server-host-port",
             "processor.jaeger-compact.server-host-port",
             "processor.zipkin-compact.server-host-port", "query.grpc-server.host-port",
             "query.http-server.host-port"]
PAST = 1772442000


def free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        sockets = [stack.enter_context(socket.create_server(("127.0.0.1", 0)))
                   for _ in range(count)]
        return [each.getsockname()[1] for each in sockets]


def ask(port: int, path: str, body: object = None) -> bytes:
    """Empty if nothing listens yet."""
    with closing(HTTPConnection("127.0.0.1", port)) as connection:
        try:
            connection.request("POST" if body else "GET", path, json.dumps(body) if body else None,
                               {"Content-Type": "application/json"})
        except ConnectionRefusedError:
            return b""
        answer = connection.getresponse().read()
    return answer


def start(stack: ExitStack, command: list[str | Path], **environment: str) -> None:
    process = stack.enter_context(subprocess.Popen(
        command, env=os.environ | environment, stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL))
    stack.callback(process.kill)


def posted_spans() -> list[Any]:
    """A minute at 20 requests a second, and then half a minute at 80 and with a slow database."""
    starts = [n / 20 for n in range(1200)] + [60 + n / 80 for n in range(2400)]
    spans = []
    for number, second in enumerate(starts, 1):
        common = {"traceId": f"{number:016x}", "timestamp": int((PAST + second) * 1e6) + 500,
                  "localEndpoint": {"serviceName": "ledger"}}
        wait = 2000 + number % 7 + (second >= 60) * 50000
        spans += [common | {"id": "1" * 16, "kind": "SERVER", "name": "post",
                            "duration": wait + 1000, "tags": {"password": "hunter2"}},
                  common | {"id": "2" * 16, "parentId": "1" * 16, "kind": "CLIENT",
                            "name": "insert", "duration": wait, "tags": {"db.system": "mysql"}}]
    return spans


@unittest.skipUnless((PROGRAMS / "jaeger-all-in-one").exists(),
                     "scripts/test installs Jaeger only where there is micromamba")
class Jaeger(unittest.TestCase):
    ports: dict[str, int]
    query: int
    url: str

    @classmethod
    def setUpClass(cls) -> None:
        cls.ports = dict(zip(LISTENERS, free_ports(len(LISTENERS))))
        cls.query = cls.ports["query.http-server.host-port"]
        cls.url = f"http://127.0.0.1:{cls.query}"
        flags = [f"--{name}=127.0.0.1:{port}" for name, port in cls.ports.items()]
        flags += [f"--reporter.grpc.host-port=127.0.0.1:{cls.ports[LISTENERS[1]]}",
                  "--collector.queue-size=100000"]
        start(cls.enterClassContext(ExitStack()), [PROGRAMS / "jaeger-all-in-one", *flags],
              JAEGER_DISABLED="true")
        wait_for("Jaeger", lambda: b"available" in ask(cls.ports[LISTENERS[0]], "/")
                 and ask(cls.query, "/api/v3/services") == b"{}")
        refusal = ask(cls.ports["collector.zipkin.host-port"], "/api/v2/spans", posted_spans())
        assert not refusal, refusal
        wait_for("the spans", lambda: b'result="ok",svc="ledger"} 7200\n' in ask(
            cls.ports[LISTENERS[0]], "/metrics"))

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def posted_flags(self) -> list[str]:
        return ["--baseline", between(PAST, PAST + 60), "--incident", between(PAST + 60, PAST + 90),
                "--step", "2s"]

    def test_full_pages_lose_no_trace_and_a_bundle_keeps_them_without_secrets(self) -> None:
        bundle = self.folder / "bundle.tgz"
        incident = diagnose("--jaeger", self.url, *self.posted_flags(), "--save", bundle)
        added = incident["added_time"]
        self.assertEqual((added["baseline_requests"], added["incident_requests"]), (1200, 2400))
        self.assertEqual(added["parts"][0]["callee"], "mysql")
        slow = added["incident_trace"]
        self.assertEqual(slow["url"], f"{self.url}/trace/{slow['id']}")
        self.assertIn(b'"operationName":"insert"', ask(self.query, f"/api/traces/{slow['id']}"))
        again = diagnose(bundle, "--trace-url", f"{self.url}/trace/{{trace_id}}")
        self.assertEqual((again["added_time"], again["causes"]), (added, incident["causes"]))
        self.assertNotIn(b"hunter2", subprocess.check_output(["gzip", "-dc", bundle]))

    def test_a_sample_keeps_the_change_of_load(self) -> None:
        config = self.folder / "culprit.yaml"
        config.write_text(f"jaeger: {{url: '{self.url}', max_spans: 3600}}\n")
        incident = diagnose("--config", config, *self.posted_flags())
        added = incident["added_time"]
        self.assertLess(added["baseline_requests"] + added["incident_requests"], 1800)
        self.assertAlmostEqual(added["incident_requests"] / added["baseline_requests"], 2,
                               delta=0.2)
        self.assertIn("of each epoch were fetched", json.dumps(incident["not_seen"]))

    def test_hotrods_lock_is_found_by_the_api_and_in_a_download_alike(self) -> None:
        web, *others = free_ports(4)
        collector = self.ports["collector.http-server.host-port"]
        start(self.enterContext(ExitStack()),
              [PROGRAMS / "example-hotrod", "all", "-D", "100ms", "-W", "500", f"-f{web}",
               *(f"-{flag}{port}" for flag, port in zip("cdr", others))],
              JAEGER_ENDPOINT=f"http://127.0.0.1:{collector}/api/traces",
              JAEGER_REPORTER_FLUSH_INTERVAL="100ms", JAEGER_REPORTER_MAX_QUEUE_SIZE="10000")
        wait_for("HotROD", lambda: b"Driver" in ask(web, "/dispatch?customer=123"))

        def ride(count: int, pause: float) -> str:
            begun = time.time()
            with ThreadPoolExecutor(count) as pool:
                for _ in range(count):
                    pool.submit(ask, web, "/dispatch?customer=123")
                    time.sleep(pause)
                return between(begun, time.time() + 0.1)

        flags = ["--baseline", ride(8, 0.2), "--incident", ride(18, 0.02), "--step", "0.1s"]
        download = self.folder / "traces.json"
        download.touch()

        def is_whole() -> bool:
            """Each service reports by itself, so also wait until no more comes."""
            time.sleep(0.3)
            before = download.stat().st_size
            text = ask(self.query, "/api/traces?service=frontend&limit=100")
            return download.write_bytes(text) == before and text.count(b'/dispatch"') > 8 + 18

        wait_for("the traces", is_whole)
        for source in ["--jaeger", self.url], [str(download)]:
            with self.subTest(source[0]):
                added = diagnose(*source, *flags)["added_time"]
                self.assertEqual(added["operation"], "HTTP GET /dispatch")
                self.assertEqual(added["parts"][0]["callee"], "mysql")
        self.assertIn('span_call_gap_p50_seconds{callee="route",service="frontend"}',
                      culprit("inspect", download, "--json").replace('\\"', '"'))
