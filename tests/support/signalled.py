"""Runs a command that gets a signal inside one of DuckDB's own calls. Usage: signalled.py SIGNAL CALL COMMAND...

CALL counts the calls that write, from 0, or is a part of a statement. With no such call, the command ends as usual.
"""

import os
import signal
import sys
import threading
from itertools import count

import duckdb

from aws_pricing_to_bq.cli import main

SIGNAL, CALL = signal.Signals[sys.argv.pop(1)], sys.argv.pop(1)
calls, plain_connect = count(), duckdb.connect


def arm(statement):
    if str(next(calls)) == CALL if CALL.isdecimal() else CALL in statement:
        # The thread gets its turn when DuckDB lets go of the interpreter, which is once the call is under way.
        threading.Timer(0.0005, os.kill, [os.getpid(), SIGNAL]).start()


class Connection:
    def __init__(self, *args, **kwargs):
        self._real = plain_connect(*args, **kwargs)

    def __getattr__(self, name):
        return getattr(self._real, name)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def execute(self, statement, *args):
        if statement.startswith(("INSERT", "UPDATE", "DELETE", "MERGE")) or not CALL.isdecimal():
            arm(statement)
        return self._real.execute(statement, *args)

    def commit(self):
        arm("commit")
        self._real.commit()

    def close(self):
        arm("close")  # it writes the log into the file
        self._real.close()


duckdb.connect = lambda *args, **kwargs: (plain_connect if kwargs.get("read_only") else Connection)(*args, **kwargs)
main()
