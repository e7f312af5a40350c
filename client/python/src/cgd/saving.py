"""Writing a network's file."""

import os
import shutil
import tempfile
from pathlib import Path

from .errors import InputError


def save_inp(path: str | os.PathLike[str], content: bytes) -> None:
    """A file that is there already is replaced only once the new one is whole."""
    if Path(path).suffix.lower() == ".gz":
        raise InputError(f"a network is saved as plain text, so its name cannot end in .gz: '{path}'")
    target = Path(path).resolve()
    with tempfile.TemporaryDirectory(dir=target.parent) as folder:
        draft = Path(folder, target.name)
        draft.write_bytes(content)
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
