"""A loopback relay in front of both emulators, which can refuse, delay or drop any request to Google."""

import json
import re
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler

import requests

from tests.support.server import Server

_OWN_HEADERS = ("host", "connection", "content-length", "content-encoding", "transfer-encoding")
PUBLISH = r"POST \S+/jobs\S* .*INSERT INTO \S+pricing_snapshots"
SWAP = r"POST \S+/jobs\S* .*CREATE OR REPLACE TABLE \S+aws_pricing`"


class Call(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def _handle(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.text = f"{self.command} {self.path} {self.body.decode(errors='replace')}"
        self.server.requests.append(self.text)
        faults = (each for pattern, each in self.server.faults.items() if each and re.match(pattern, self.text, re.S))
        with suppress(ConnectionError):
            next(faults, [Call.relay]).pop(0)(self)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = _handle

    def forward(self):
        emulators = self.server.emulators
        target = emulators.bigquery if self.path.startswith("/bigquery") else emulators.storage
        return requests.request(self.command, target + self.path, headers=_passed_on(self.headers), data=self.body)

    def carry_out(self):
        """Has Google do it, to the end of any job that it starts, and answers nothing. Returns its last reply."""
        done = self.forward().json()
        while job := done.get("status", {}).get("state", "DONE") != "DONE" and done["jobReference"]:
            time.sleep(0.2)
            jobs = f"{self.server.emulators.bigquery}/bigquery/v2/projects/{job['projectId']}/jobs"
            done = requests.get(f"{jobs}/{job['jobId']}").json()
        return done

    def answer(self, body, status=200):
        self._reply(status, json.dumps(body).encode(), {"Content-Type": "application/json"})

    def relay(self):
        reply = self.forward()
        self._reply(reply.status_code, reply.content, _passed_on(reply.headers))

    def lose_the_reply(self):
        self.forward()
        self.close_connection = True

    def refuse(self, status, reason, message):
        error = {"code": status, "message": message, "errors": [{"reason": reason, "message": message}]}
        self.answer({"error": error}, status)

    def _reply(self, status, body, headers):
        self.send_response_only(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)


def _passed_on(headers):
    return {name: value for name, value in headers.items() if name.lower() not in _OWN_HEADERS}


class Relay(Server):
    """Its `faults` go by a pattern for `METHOD PATH BODY`, and its `requests` are such texts."""

    def __init__(self, emulators):
        super().__init__(None, Call)
        self.emulators = emulators

    def serve(self, product):
        product.variables |= {"BIGQUERY_EMULATOR_HOST": self.url, "STORAGE_EMULATOR_HOST": self.url}
        return product
