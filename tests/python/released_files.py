"""Reads and compares the files that a release wrote."""

import base64
import re
import zlib
from pathlib import Path

import pandas as pd


def assert_holds_table(path: Path, released_path: Path, tolerance: float = 0) -> None:
    """Later versions may add columns, and rank a study's rows in another way.

    Where a fire flow cannot be drawn, they say so in place of the first release's pressure below zero.
    """
    released, found = pd.read_csv(released_path), pd.read_csv(path)
    if "note" in found and "note" not in released:
        beyond = released["residual_pressure"] < 0
        assert set(found.loc[found["note"] == "cannot_be_drawn", "node"]) == set(released.loc[beyond, "node"])
        released.loc[beyond, "residual_pressure"] = float("nan")
    keys = [released.columns[0], "time"]
    found, released = (t[released.columns].set_index(keys).sort_index() for t in (found, released))
    pd.testing.assert_frame_equal(found, released, check_dtype=False, check_exact=False, rtol=tolerance, atol=tolerance)


def read_content(path: Path) -> bytes:
    """A file's bytes, or for a report the data that is packed into it."""
    content = path.read_bytes()
    if path.suffix != ".html":
        return content
    return zlib.decompress(base64.b64decode(max(re.findall(rb"\n[A-Za-z0-9+/=\n]+", content), key=len)))
