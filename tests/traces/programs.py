"""What the tests of traces share: culprit, and waiting."""

import json
import os
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
CULPRIT = os.environ.get("CULPRIT", ROOT / "build/culprit")
PATIENCE_SECONDS = 60


def culprit(*arguments: str | Path) -> str:
    done = subprocess.run([CULPRIT, *arguments], capture_output=True, text=True)
    if done.returncode != 0:
        raise AssertionError(f"culprit exited with {done.returncode}: {done.stderr}")
    return done.stdout


def diagnose(*arguments: str | Path) -> Any:
    """The one incident."""
    [incident] = json.loads(culprit("diagnose", *arguments, "--json"))["incidents"]
    return incident


def between(start: float, end: float) -> str:
    return f"{start:.3f}..{end:.3f}"


def wait_for(what: str, condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise AssertionError(f"gave up waiting for {what}")
        time.sleep(0.05)
