"""Refuses every address but loopback, in the test process and, through PYTHONPATH, in all that it starts."""

import ipaddress
import sys


class ForeignAddressError(RuntimeError):
    """Not an OSError, which a client would retry or swallow."""


def check_host(host):
    name = host.decode() if isinstance(host, bytes) else host
    try:
        is_local = name in (None, "", "localhost") or ipaddress.ip_address(name).is_loopback
    except ValueError:
        is_local = False
    if not is_local:
        raise ForeignAddressError(f"the tests may not reach {name}")


def _audit(event, arguments):
    if event in ("socket.getaddrinfo", "socket.gethostbyname"):
        check_host(arguments[0])
    elif event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        check_host(arguments[1][0])


sys.addaudithook(_audit)
