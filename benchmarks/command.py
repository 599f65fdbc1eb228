"""Times a call, or a command in a fresh process from start to exit (Linux)."""

import json
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import NamedTuple

# A child's peak memory counts its parent's, so a small process starts it. It adds the peaks of its workers.
_MEASURE = """
import os, pathlib, subprocess, sys, threading, time
peaks = {}
def watch(pid):
    while True:
        time.sleep(0.2)
        for status in pathlib.Path("/proc").glob("[0-9]*/status"):
            try:
                fields = dict(line.split(":", 1) for line in status.read_text().splitlines())
                if int(fields["PPid"]) == pid:
                    peaks[status] = max(peaks.get(status, 0), int((fields.get("VmHWM") or fields["VmRSS"]).split()[0]))
            except (OSError, KeyError, ValueError):
                pass
started = time.perf_counter()
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
threading.Thread(target=watch, args=[child.pid], daemon=True).start()
_, status, usage = os.wait4(child.pid, 0)
print(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, (usage.ru_maxrss + sum(peaks.values())) / 1024)
sys.exit(bool(status))
"""


class Run(NamedTuple):
    seconds: float
    processor_seconds: float
    megabytes: float


def python(*arguments: object, repeats: int = 1) -> Run:
    command = [sys.executable, "-c", _MEASURE, sys.executable, *map(str, arguments)]
    runs = [subprocess.run(command, capture_output=True, check=True).stdout.split() for _ in range(repeats)]
    return Run(*(median(map(float, column)) for column in zip(*runs, strict=True)))


def extract(*arguments: object, repeats: int = 1) -> Run:
    return python("-m", "hanmed", "extract", *arguments, repeats=repeats)


def timed(work: Callable[[], object], repeats: int = 3) -> float:
    def once() -> float:
        started = time.perf_counter()
        work()
        return time.perf_counter() - started

    return median(once() for _ in range(repeats))


def write_records(path: Path, texts: list[str]) -> Path:
    path.write_text("".join(json.dumps({"text": text}, ensure_ascii=False) + "\n" for text in texts), "utf-8")
    return path
