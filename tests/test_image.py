"""The Dockerfile's own steps, without Docker: a folder stands in for each stage's file system."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from tests.support.offers import ROOT, V1, offer
from tests.support.processes import unavailable

WHEELS = ROOT / ".venv/wheels"  # the tests may not reach a package index


def _context(folder):
    """What .dockerignore lets into a build."""
    everything, *kept = re.findall(r"(?m)^[^#\n].*", (ROOT / ".dockerignore").read_text())
    assert everything == "*" and all(line.startswith("!") for line in kept)
    for path in (path for line in kept for path in ROOT.glob(line[1:])):
        _copy(path, folder / path.relative_to(ROOT))
    return folder


def _copy(source, target):
    target.parent.mkdir(parents=True, exist_ok=True)
    (shutil.copytree if source.is_dir() else shutil.copy)(source, target)


def _build(context, root):
    """Returns the last stage's folder, PATH and command."""
    text = (ROOT / "Dockerfile").read_text().replace(" /opt/", f" {root}/opt/").replace("=/opt/", f"={root}/opt/")
    env = os.environ | {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(WHEELS), "PIP_NO_COMPILE": "false"}
    for instruction, rest in re.findall(r"(?m)^([A-Z]+) (.*)", text):
        if instruction == "WORKDIR":
            folder = root / rest.lstrip("/")
            folder.mkdir(parents=True)
        elif instruction == "COPY" and not rest.startswith("--from"):
            *sources, target = rest.split()
            for source in sources:
                _copy(context / source, folder / target / (source if target.endswith("/") else ""))
        elif instruction == "RUN" and not rest.startswith("useradd"):
            subprocess.run(re.sub("^python", sys.executable, rest), shell=True, cwd=folder, env=env, check=True)
    shutil.rmtree(root / "src")  # the build stage is left behind
    return folder, Path(re.search(r"ENV PATH=([^:]+)", text)[1]), json.loads(re.search(r"CMD (.*)", text)[1])


def test_the_image_runs_the_job(cloud, tree, tmp_path):
    if not WHEELS.exists():
        unavailable("the image's packages are not downloaded; `make test` does that")
    context = _context(tmp_path / "context")
    package = {path for path in ROOT.glob("aws_pricing_to_bq/**/*.*") if "__pycache__" not in path.parts}
    assert [path for path in package if not (context / path.relative_to(ROOT)).exists()] == []
    folder, path, command = _build(context, tmp_path / "image")
    tree.publish("EC2", V1, {"us-east-1": offer({"a": "1", "b": "2"})})

    env = os.environ | cloud.variables | {"PATH": str(path), "CLOUD_RUN_JOB": "aws-pricing"}
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)

    assert re.fullmatch(r"done\. run_id=\w{32} rows=2 changed=1 skipped=0 elapsed=\S+\n", done.stdout), done.stderr
    assert cloud.prices() == {("EC2", "us-east-1", "a.T"): 1, ("EC2", "us-east-1", "b.T"): 2}
