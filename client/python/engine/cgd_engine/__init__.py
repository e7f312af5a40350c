"""The programs cgd and cgctl, as the commands that pip installs."""

import os
import signal
import sys
from pathlib import Path


def _become(name: str) -> None:
    # Python ignores these, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(Path(__file__).with_name("bin") / name, [name, *sys.argv[1:]])


def cgd() -> None:
    _become("cgd")


def cgctl() -> None:
    _become("cgctl")
