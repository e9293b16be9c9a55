"""Checks that includes flow one way.

A folder of src/ includes only itself and earlier ones, and no module includes itself by way of
others. NAME.c, NAME.h and NAME_private.h are one module.
"""

import re
import sys
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

LAYERS = [
    "base",
    "engine/logs", "engine/series", "engine/traces", "engine/system", "engine/slo",
    "engine/ensemble", "engine/sensors", "engine/belief", "engine/recall", "engine/diagnosis",
    "config",
    "ingest/otlp", "ingest/zipkin", "ingest/http", "ingest/jaeger",
    "ingest/files", "ingest/prometheus", "ingest/loki", "ingest/fetch", "ingest/bundle",
    "ingest/remote_write",
    "store", "report", "drill",
    "serve/notify", "serve/receive", "serve/watch", "serve/fleet", "serve/mcp", "serve/api",
    "library", "cli",
]
INCLUDE = re.compile(r'\s*#\s*include\s+"([^"]+)/([^"/]+)\.\w+"')


def includes(path: Path) -> Iterator[tuple[int, str, str]]:
    """The line, the folder and the module's name of each."""
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        if match := INCLUDE.match(line):
            yield number, match[1], match[2].removesuffix("_private")


def layer_violations(root: Path) -> Iterator[str]:
    for path in sorted(root.rglob("*.[ch]")):
        folder = path.parent.relative_to(root).as_posix()
        if folder not in LAYERS:
            yield f"{path}: add {folder} to LAYERS in {__file__}"
            continue
        allowed = LAYERS[:LAYERS.index(folder) + 1]
        for number, included, _ in includes(path):
            if included not in allowed:
                yield f"{path}:{number}: {folder}/ may not include {included}/"


def cycles(root: Path) -> Iterator[str]:
    uses: dict[str, set[str]] = {}
    for path in sorted(root.rglob("*.[ch]")):
        module = path.relative_to(root).with_suffix("").as_posix().removesuffix("_private")
        used = {f"{folder}/{name}" for _, folder, name in includes(path)}
        uses.setdefault(module, set()).update(used - {module})
    while True:
        try:
            TopologicalSorter({module: sorted(used) for module, used in uses.items()}).prepare()
            return
        except CycleError as error:
            cycle = error.args[1][::-1]
            yield f"includes run in a circle: {' -> '.join(cycle)}"
            uses[cycle[0]].remove(cycle[1])


if __name__ == "__main__":
    source = Path(sys.argv[1])
    sys.exit("\n".join([*layer_violations(source), *cycles(source)]) or None)
