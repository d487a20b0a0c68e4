"""A loopback HTTP server over a folder, which can be told to misbehave."""

import re
import sys
import threading
from collections import defaultdict
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        path = urlsplit(self.path).path
        self.server.requests.append((path, self.headers.get("Range")))
        waiting = next((faults for part, faults in self.server.faults.items() if part in path and faults), None)
        with suppress(ConnectionError):
            (waiting.pop(0) if waiting else Handler.serve)(self)

    def file(self):
        return self.server.folder / urlsplit(self.path).path.lstrip("/")

    def serve(self, cut_at=None):
        """The file, or the range asked for. With `cut_at`, the connection closes after that many bytes."""
        if not self.file().is_file():
            return self.reply(404)
        body, headers = self.file().read_bytes(), {"Accept-Ranges": "bytes"}
        if asked := re.fullmatch(r"bytes=(\d+)-", self.headers.get("Range", "")):
            headers["Content-Range"] = f"bytes {asked[1]}-{len(body) - 1}/{len(body)}"
            body = body[int(asked[1]) :]
        self.close_connection = cut_at is not None
        return self.reply(206 if asked else 200, body[:cut_at], headers | {"Content-Length": len(body)})

    def reply(self, status, body=b"", headers=None):
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | (headers or {})).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, folder, handler=Handler):
        super().__init__(("127.0.0.1", 0), handler)
        self.folder, self.url = folder, f"http://127.0.0.1:{self.server_port}"
        self.requests = []  # each a path and its Range header
        self.faults = defaultdict(list)  # by part of a path: functions of the handler, each used for one request

    def handle_error(self, request, address):
        if not isinstance(sys.exception(), ConnectionError):  # the tests kill clients
            super().handle_error(request, address)

    def offer_requests(self):
        return [path for path, _ in self.requests if re.search(r"/\d{14}/[^/]+/index\.json$", path)]


class Gate:
    """A fault that holds a request until `open()`, then lets `then` answer it."""

    def __init__(self, then=Handler.serve):
        self._then, self._reached, self._opened = then, threading.Event(), threading.Event()
        self.open = self._opened.set

    def __call__(self, handler):
        self._reached.set()
        self._opened.wait(120)
        self._then(handler)

    def wait(self):
        assert self._reached.wait(120), "no request came"


@contextmanager
def running(server):
    with server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def serving_folder(folder):
    return running(Server(folder))
