"""Checks that includes flow one way: a folder of src/ includes only itself and earlier ones."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

LAYERS = [
    "base",
    "engine/logs", "engine/series", "engine/traces", "engine/system", "engine/slo",
    "engine/ensemble", "engine/sensors", "engine/belief", "engine/recall", "engine/diagnosis",
    "config",
    "ingest/otlp", "ingest/zipkin", "ingest/http", "ingest/jaeger",
    "ingest/files", "ingest/prometheus", "ingest/loki", "ingest/fetch",
    "ingest/remote_write",
    "store", "report", "drill",
    "serve/notify", "serve/receive", "serve/watch", "serve/fleet", "serve/mcp", "serve/api",
    "library", "cli",
]
INCLUDE = re.compile(r'\s*#\s*include\s+"([^"]+)/')


def violations(root: Path) -> Iterator[str]:
    for path in sorted(root.rglob("*.[ch]")):
        folder = path.parent.relative_to(root).as_posix()
        if folder not in LAYERS:
            yield f"{path}: add {folder} to LAYERS in {__file__}"
            continue
        allowed = LAYERS[:LAYERS.index(folder) + 1]
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
            match = INCLUDE.match(line)
            if match and match[1] not in allowed:
                yield f"{path}:{number}: {folder}/ may not include {match[1]}/"


if __name__ == "__main__":
    sys.exit("\n".join(violations(Path(sys.argv[1]))) or None)
