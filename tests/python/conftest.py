import os
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

import cgd

ROOT = Path(__file__).parents[2]


class Daemon:
    """A daemon of the test's own. It has no GPU unless asked, since that takes seconds to warm on llvmpipe."""

    def __init__(self, folder, *flags, gpu=False):
        self.address = str(folder / "cgd.sock")
        self.command = ["cgd", "--socket", self.address, "--idle-exit", "900", *([] if gpu else ["--no-gpu"]), *flags]
        self.start()

    def start(self):
        self.process = subprocess.Popen(self.command, stderr=subprocess.DEVNULL)
        while self.process.poll() is None:
            with socket.socket(socket.AF_UNIX) as probe:
                if probe.connect_ex(self.address) == 0:
                    return
            time.sleep(0.01)
        pytest.fail(f"{self.command} did not start")

    def stop(self):
        self.process.kill()
        self.process.wait()


def short_folder():
    """pytest's own folders can be too long for a socket's path."""
    return Path(tempfile.mkdtemp(prefix="cgd"))


@pytest.fixture
def folder():
    path = short_folder()
    yield path
    shutil.rmtree(path)


@pytest.fixture(scope="session", autouse=True)
def shared_daemon():
    """Serves the default client and cgctl."""
    path = short_folder()
    daemon = Daemon(path)
    os.environ["CGD_SOCKET"] = daemon.address
    yield daemon
    cgd.default_client.close()
    daemon.stop()
    shutil.rmtree(path)


@pytest.fixture
def start_daemon(folder):
    started = []

    def start(*flags, gpu=False):
        started.append(Daemon(Path(tempfile.mkdtemp(dir=folder)), *flags, gpu=gpu))
        return started[-1]

    yield start
    for daemon in started:
        daemon.stop()


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def town():
    return ROOT / "docs/examples/town.inp"
