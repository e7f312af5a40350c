"""For the tests that run.sh starts, which gives them a daemon and the clients to use."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def tree():
    return Path(os.environ["RELEASED_TREE"])


@pytest.fixture(scope="session")
def data():
    """What the release itself answered."""
    return Path(os.environ["RELEASED_DATA"])


@pytest.fixture(scope="session")
def jobs(data):
    return {name: line.split() for name, line in json.loads((data / "jobs.json").read_text()).items()}


@pytest.fixture(autouse=True)
def among_the_examples(tree, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(tree / "docs/examples", tmp_path / "examples"))


@pytest.fixture(scope="session")
def cgctl():
    def run(*words, code=0):
        done = subprocess.run(["cgctl", *map(str, words)], capture_output=True, text=True)
        assert done.returncode == code, done.stderr
        return json.loads(done.stdout) if "--json" in words else done.stdout if code == 0 else done.stderr

    return run
