"""A real PostgreSQL server of our own, on loopback, which asks for a password."""

import os
import pwd
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from uuid import uuid4

import psycopg

from tests.support.processes import free_port, serving, unavailable

PASSWORD = "s3cret pass'@:/word"
_INSTALLED = ("usr/lib/postgresql/*/bin", "usr/pgsql-*/bin", "opt/homebrew/opt/postgresql*/bin")


class Database(NamedTuple):
    port: int
    dbname: str = "postgres"
    host: str = "127.0.0.1"
    user: str = "postgres"
    password: str = PASSWORD

    def connect(self):
        return psycopg.connect(**self._asdict(), autocommit=True)

    def run(self, sql):
        """The rows, if the statement has any."""
        with self.connect() as connection:
            cursor = connection.execute(sql)
            return cursor.fetchall() if cursor.description else None

    def sibling(self):
        """A new, empty database on the same server."""
        name = f"db_{uuid4().hex}"
        self.run(f"CREATE DATABASE {name}")
        return self._replace(dbname=name)

    def variables(self):
        return dict(zip(["PGPORT", "PGDATABASE", "PGHOST", "PGUSER", "PGPASSWORD"], map(str, self), strict=True))


def program(name):
    """From PATH, or else from where the distributions keep the server."""
    folders = [str(folder) for pattern in _INSTALLED for folder in sorted(Path("/").glob(pattern), reverse=True)]
    initdb = shutil.which("initdb", path=os.pathsep.join([os.environ.get("PATH", ""), *folders]))
    if not initdb:
        unavailable("PostgreSQL's server is not installed; on Debian or Ubuntu: apt-get install postgresql")
    return Path(initdb).resolve().with_name(name)


@contextmanager
def running_postgres(files=None, **settings):
    """`files` has, by name, bytes to put in the data folder."""
    initdb, port = program("initdb"), free_port()
    with TemporaryDirectory(prefix="postgres-") as name:  # pytest's folders are closed to other users
        folder = Path(name)
        options = {"cwd": folder}
        if os.geteuid() == 0:  # the server refuses to run as root
            nobody = pwd.getpwnam("nobody")
            os.chown(folder, nobody.pw_uid, nobody.pw_gid)
            options |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        (folder / "password").write_text(PASSWORD)
        (folder / "password").chmod(0o644)
        create = [initdb, "data", "-U", "postgres", "-A", "scram-sha-256", "--pwfile=password"]
        subprocess.run([*create, "-E", "UTF8", "--no-locale", "--no-sync"], check=True, capture_output=True, **options)
        for file, content in (files or {}).items():
            (path := folder / "data" / file).write_bytes(content)
            path.chmod(0o600)
            os.chown(path, folder.stat().st_uid, -1)
        settings |= {"port": port, "listen_addresses": "127.0.0.1", "unix_socket_directories": ""}
        command = [program("postgres"), "-D", "data", *(f"--{name}={value}" for name, value in settings.items())]
        with serving(command, port, folder / "log", **options) as process:
            try:
                yield _when_ready(Database(port))
            finally:
                process.send_signal(signal.SIGQUIT)  # unlike a kill, it ends the children and frees shared memory
                process.wait()


def _when_ready(database):
    deadline = time.monotonic() + 60
    while True:
        try:
            database.run("SELECT 1")
            return database
        except psycopg.OperationalError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.05)
