"""Spans of time, as callers give them."""

from datetime import timedelta

from .errors import InputError

Time = float | str | timedelta
"""Seconds, "H:MM", "H:MM:SS" or a timedelta."""


def to_seconds(time: Time) -> float:
    if isinstance(time, timedelta):
        return time.total_seconds()
    if not isinstance(time, str):
        return time
    parts = time.split(":")
    if len(parts) not in (2, 3) or not all(part.isdecimal() for part in parts):
        raise InputError(f'a time is a number of seconds, "H:MM" or a timedelta, not {time!r}')
    return sum(int(part) * unit for part, unit in zip(parts, (3600, 60, 1), strict=False))
