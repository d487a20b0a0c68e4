"""Installs the BigQuery and Cloud Storage emulators into `.emulators/`. They need Python 3.13 and an older DuckDB.

This is a step of its own because it reaches the package index, which the tests may not.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

HOME = Path(__file__).parents[2] / ".emulators"
PYTHON = HOME / "venv/bin/python"
PACKAGES = [
    "local-bigquery==0.3.2",
    "gcp-storage-emulator==2026.7.19",
    "duckdb==1.5.5",
    *(f"duckdb-extension-{name}==1.5.5" for name in ("ducklake", "spatial", "httpfs")),
]
_DONE = HOME / "installed"


def is_installed():
    return _DONE.exists() and _DONE.read_text() == " ".join(PACKAGES) and PYTHON.exists()


def _succeeds(*command):
    return shutil.which(command[0]) and subprocess.run(command, capture_output=True).returncode == 0


def _make_venv():
    venv, conda = str(HOME / "venv"), str(HOME / "python")
    return (
        _succeeds("python3.13", "-m", "venv", "--clear", venv)
        or (
            _succeeds("micromamba", "create", "-qy", "-p", conda, "-c", "conda-forge", "python=3.13")
            and _succeeds(f"{conda}/bin/python", "-m", "venv", "--clear", venv)
        )
        or _succeeds("uv", "venv", "--seed", "--python", "3.13", venv)
    )


def main():
    if is_installed():
        return
    if not _make_venv():
        print("No Python 3.13 from PATH, micromamba or uv: the BigQuery tests will be skipped.")
        sys.exit(1 if os.environ.get("CI") else 0)
    subprocess.run([PYTHON, "-m", "pip", "install", "--quiet", *PACKAGES], check=True)
    _DONE.write_text(" ".join(PACKAGES))


if __name__ == "__main__":
    main()
