"""Frames a second through the Python client, which shares its memory with the daemon. Fails on a wrong answer."""

from __future__ import annotations

import itertools

import numpy as np
from harness import median_us, start_daemon
from scenes import texture

import cgd

MOTION = (5.3, -2.6)


def time_tracking(client: cgd.Client, backend: str, repeats: int) -> None:
    frames = np.stack([texture(1920, 1080), texture(1920, 1080, *MOTION)])
    shared = cgd.empty(frames.shape, np.uint8)
    shared[:] = frames
    for label, source in [("any array", frames), ("cgd.empty", shared)]:
        tracker, turns = cgd.Tracker(client=client, backend=backend), itertools.cycle(source)
        tracker.add(next(turns))
        tracks = tracker.add(next(turns))
        assert np.nanmedian(np.hypot(tracks.dx - MOTION[0], tracks.dy - MOTION[1])) < 0.1
        frame_us = median_us(lambda: tracker.add(next(turns)), repeats, repeats)  # noqa: B023
        print(f"{backend}: tracking 1,000 features at 1080p, from {label}: {1e6 / frame_us:.0f} frames a second")


def time_wavelet(client: cgd.Client, backend: str, repeats: int) -> None:
    frame = np.stack([np.tile(texture(1024, 540, seed=seed), (4, 4)) for seed in range(3)], axis=-1)
    frame_us = median_us(lambda: cgd.wavelet(frame, filter="9/7", client=client, backend=backend), repeats, 3)
    bands = cgd.wavelet(frame, filter="9/7", client=client, backend=backend)
    assert np.array_equal(cgd.inverse_wavelet(bands, client=client, backend=backend), frame)
    print(f"{backend}: five levels of 9/7 on 4096 x 2160 colour: {1e6 / frame_us:.0f} frames a second")


def main() -> None:
    with start_daemon() as daemon, cgd.Client(daemon.socket_path) as client:
        for backend, repeats in [("gpu", 400)] * daemon.print_hardware() + [("cpu", 20)]:
            time_tracking(client, backend, repeats)
            time_wavelet(client, backend, repeats // 10)


if __name__ == "__main__":
    main()
