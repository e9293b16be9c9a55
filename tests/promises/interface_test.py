"""Flags, JSON documents, routes and metrics stay as the lists beside this file have them."""

import json
import re
import shlex
import tempfile
import unittest
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from tests.promises import shop
from tests.promises.service import Service, peer_start, wait_for
from tests.promises.shapes import Shapes


def rows(name: str) -> list[list[str]]:
    lines = (shop.HERE / name).read_text().splitlines()
    return [shlex.split(line) for line in lines if not line.startswith("#")]


class InterfaceTest(unittest.TestCase):
    maxDiff = None

    def setUp(self) -> None:
        self.stack = self.enterContext(ExitStack())
        self.folder = Path(self.stack.enter_context(tempfile.TemporaryDirectory()))
        shop.write(self.folder)

    def test_flags(self) -> None:
        for command, *flags in rows("flags.txt"):
            offered = re.findall(r"^  (--\S+)( \S)?",
                                 shop.culprit(self.folder, command, *flags, "--help"), re.M)
            self.assertLessEqual({(flag.split("=")[0], "=" in flag) for flag in flags},
                                 {(flag, bool(value)) for flag, value in offered}, command)

    def test_documents(self) -> None:
        shapes = Shapes()
        messages: list[tuple[str, Any]] = []
        peer = peer_start(self.stack, messages)
        service = Service(self.stack, self.folder, peer, "--store", "store-1.db",
                          "--clock", "2026-03-02T11:55:00Z")
        wait_for("the watcher", lambda: (service.get("fleet")["jobs"][0]["progress"] or "")
                 >= "2026-03-02T11:54" and service.get("status")["ready"])
        wait_for("the messages", lambda: service.get("status")["undelivered_messages"] == 0)
        wait_for("the fleet", lambda: any(w["jobs"] for w in service.get("fleet")["workers"]))
        for receiver, body in list(messages):
            shapes.check(body, f"{receiver} message")
        self.check_metrics(service)
        self.check_routes(service, shapes)

        for shape, *command in rows("commands.txt"):
            words = [peer if word == "PROMETHEUS" else word for word in command]
            shapes.check(json.loads(shop.culprit(self.folder, *words)), shape)
        self.assertEqual(shapes.broken(), [])

    def test_receiving(self) -> None:
        service = Service(self.stack, self.folder, peer_start(self.stack, []), "--receive",
                          "--store", "store-1.db")
        wait_for("the job", lambda: "culprit_pushed" in service.ask("GET", "/metrics")[2])
        for status, *request in rows("push-routes.txt"):
            answer = service.ask(*request)
            self.assertEqual(answer[0], int(status), (request, answer))
        page = service.ask("GET", "/metrics")[2]
        for name, kind in rows("push-metrics.txt"):
            self.assertIn(f"\n# TYPE {name} {kind}\n{name}", page)

    def check_metrics(self, service: Service) -> None:
        page = service.ask("GET", "/metrics")[2]
        for name, kind in rows("metrics.txt"):
            self.assertIn(f"\n# TYPE {name} {kind}\n{name} ", page)

    def check_routes(self, service: Service, shapes: Shapes) -> None:
        for shape, *request in rows("routes.txt"):
            status, media_type, text = service.ask(*request)
            self.assertIn(status, [404] if shape == "error" else [200, 202], (request, text))
            self.assertEqual(media_type, shape if "/" in shape else "application/json", request)
            if "/" not in shape:
                shapes.check(json.loads(text), shape)
