"""Times one command with all of its child processes."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from tempfile import TemporaryFile

import psutil

from aws_pricing_to_bq.settings import Settings

MB = 1_000_000
ROOT = Path(__file__).parents[1]
PRODUCT = (sys.executable, "-m", "aws_pricing_to_bq")
_SAMPLE_EVERY_S = 0.05


@dataclass
class Measured:
    wall_s: float = 0
    cpu_s: float = 0
    peak_mb: float = 0  # resident memory of the whole tree, sampled
    peak_child_mb: float = 0  # of the largest child process
    output: str = ""

    def count(self, name: str) -> int:
        """The number in a `name=123` of the output."""
        return int(self.output.partition(f"{name}=")[2].split()[0])


def program(module: str, *arguments: object) -> tuple[object, ...]:
    return (sys.executable, "-m", f"benchmarks.{module}", *arguments)


def measure(command: Sequence[object], variables: Mapping[str, object] = {}, *, keep_output: bool = True) -> Measured:
    """Runs where no `.env` is, with none of the caller's settings, so it can touch no real warehouse."""
    env = {name: value for name, value in os.environ.items() if name.lower() not in Settings.model_fields}
    env |= {"AWS_PRICING_BASE_URL": "http://127.0.0.1:9", "PYTHONPATH": str(ROOT)}
    env |= {name: str(value) for name, value in variables.items()}
    env.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed program has its bytecode
    result, is_over = Measured(), threading.Event()
    with TemporaryFile("w+") as output, TemporaryFile("w+") as errors:
        started = time.perf_counter()
        stdout = output if keep_output else subprocess.DEVNULL
        process = subprocess.Popen([*map(str, command)], env=env, cwd=ROOT / "benchmarks", stdout=stdout, stderr=errors)
        threading.Thread(target=_watch, args=[psutil.Process(process.pid), result, is_over], daemon=True).start()
        _, status, usage = os.wait4(process.pid, 0)
        result.wall_s, result.cpu_s = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
        is_over.set()
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if process.returncode:
            raise SystemExit(f"{command} exited with {process.returncode}:\n{errors.read()[-3000:]}")
        result.output = output.read()
    return result


def _watch(parent: psutil.Process, result: Measured, is_over: threading.Event) -> None:
    family: list[psutil.Process] = []
    for sample in count():
        if is_over.wait(_SAMPLE_EVERY_S):
            return
        sizes = []
        with suppress(psutil.Error):
            if sample % 10 == 0:  # finding them reads every process, on the cores that are being measured
                family = parent.children(recursive=True)
            for child in family:
                with suppress(psutil.NoSuchProcess):
                    sizes.append(child.memory_info().rss / MB)
            result.peak_mb = max(result.peak_mb, parent.memory_info().rss / MB + sum(sizes))
            result.peak_child_mb = max([result.peak_child_mb, *sizes])


def heading(title: str) -> None:
    print(f"\n### {title}\n\n| | wall s | CPU s | peak MB | |\n|---|--:|--:|--:|---|", flush=True)


def show(name: str, measured: Measured, note: str = "") -> Measured:
    print(f"| {name} | {measured.wall_s:.2f} | {measured.cpu_s:.2f} | {measured.peak_mb:.0f} | {note} |", flush=True)
    return measured


def require_same(what: str, *counts: int) -> None:
    if len(set(counts)) != 1:
        raise SystemExit(f"the programs disagree on {what}: {counts}")
