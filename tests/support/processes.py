"""Servers as child processes on free loopback ports."""

import os
import socket
import subprocess
import time
from contextlib import contextmanager

import pytest


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def unavailable(reason):
    """A missing tool skips its tests on a laptop, and fails them in CI."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@contextmanager
def serving(command, port, log_path, **options):
    with log_path.open("wb") as log:
        process = subprocess.Popen([*map(str, command)], stdout=log, stderr=log, **options)
    try:
        deadline = time.monotonic() + 120
        while not _is_listening(port):
            assert process.poll() is None and time.monotonic() < deadline, log_path.read_text()
            time.sleep(0.05)
        yield process
    finally:
        process.kill()
        process.wait()


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
