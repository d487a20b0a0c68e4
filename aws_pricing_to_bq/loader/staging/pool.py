"""The worker processes, seen from the job."""

import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import SimpleQueue

import msgspec

from aws_pricing_to_bq.loader.staging import messages

_PACKAGE_PARENT = str(Path(__file__).parents[3])
# Otherwise glibc hands each block's memory back to the system, and faults it in again for the next.
# With one arena it keeps that much once, not for each thread.
_KEEP_FREED_MEMORY = {
    "MALLOC_TRIM_THRESHOLD_": str(8 << 20),
    "MALLOC_MMAP_THRESHOLD_": str(2 << 20),
    "MALLOC_ARENA_MAX": "1",
}


class Worker:
    """A plain subprocess: unlike multiprocessing, it asks nothing of the caller's main module."""

    def __init__(self, events: SimpleQueue[messages.Event]) -> None:
        # A checkout that is not installed is only on the job's own path.
        paths = [*filter(None, [os.environ.get("PYTHONPATH")]), _PACKAGE_PARENT]
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "aws_pricing_to_bq.loader.staging.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=_KEEP_FREED_MEMORY | os.environ | {"PYTHONPATH": os.pathsep.join(paths)},
            start_new_session=True,  # Ctrl-C is for the job, which then ends its workers
        )
        threading.Thread(target=self._listen, args=[events], daemon=True).start()

    def send(self, command: messages.Command) -> None:
        assert self.process.stdin
        with suppress(BrokenPipeError):  # the listener reports the death
            self.process.stdin.write(msgspec.json.encode(command) + b"\n")
            self.process.stdin.flush()

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()
        assert self.process.stdin
        with suppress(BrokenPipeError):
            self.process.stdin.close()

    def _listen(self, events: SimpleQueue[messages.Event]) -> None:
        assert self.process.stdout
        decode = msgspec.json.Decoder(messages.Event).decode
        with (
            self.process.stdout as lines,
            suppress(msgspec.DecodeError),
        ):  # a kill can cut the last line short
            for line in lines:
                events.put(decode(line))
        status = self.process.wait()
        hint = "; it may have run out of memory" if status == -9 else ""
        events.put(messages.Fatal(f"a worker process died with status {status}{hint}"))


class Pool:
    """Workers start before they are needed, so that their imports overlap with discovery."""

    def __init__(self, size: int) -> None:
        self._size = size
        self.workers: list[Worker] = []
        self.events: SimpleQueue[messages.Event] = SimpleQueue()

    def start(self) -> None:
        if not self.workers:
            self.events = SimpleQueue()
            self.workers.extend(Worker(self.events) for _ in range(self._size))

    def stop(self) -> None:
        while self.workers:
            self.workers.pop().stop()

    def pids(self) -> list[int]:
        return [worker.process.pid for worker in self.workers.copy()]

    @contextmanager
    def running(self) -> Iterator[None]:
        try:
            self.start()
            yield
        finally:
            self.stop()
