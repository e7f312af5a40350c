"""Feature tracking: its error on Middlebury's RubberWhale, and its speed against OpenCV on one core."""

from __future__ import annotations

import statistics
import time
from typing import Any

import cv2
import numpy as np
from harness import Daemon, elapsed_text, find_data, median_us, print_ratio, start_daemon
from scenes import texture

HALF_BLOCK, PEER_SEARCH, REPEATS = 7, 8, 50


def check_rubber_whale(daemon: Daemon) -> None:
    if not (folder := find_data("reference/rubberwhale")):
        return
    frames = np.stack([np.asarray(cv2.imread(str(folder / f"frame{n}.png"), cv2.IMREAD_GRAYSCALE)) for n in (10, 11)])
    flow = np.fromfile(folder / "flow10.flo", "<f4", offset=12).reshape(*frames.shape[1:], 2)
    for backend in ("cpu", "gpu"):
        features = daemon.call("track.frames", frames=frames, backend=backend, binary=True)["features"]
        truth = flow[features["y"].astype(int), features["x"].astype(int)]
        errors = np.hypot(features["dx"] - truth[:, 0], features["dy"] - truth[:, 1])[np.abs(truth).max(1) < 1e9]
        median, share = np.median(np.nan_to_num(errors, nan=np.inf)), np.mean(errors < 1)
        print(
            f"RubberWhale, {backend}: {len(errors)} features, {np.isnan(errors).sum()} lost; counting those as wrong, "
            f"median error {median:.3f} px, {share:.1%} under 1 px"
        )
        assert median <= 0.1
        assert share >= 0.93


def follow(daemon: Daemon, frames: Any, **options: Any) -> tuple[dict[str, float], Any]:
    """Sends two frames by turns, one to a call. Returns the median of each time, and the first pair's features."""
    handle = daemon.call("track.frames", frames=frames[0], keep=True, binary=True, **options)["handle"]
    samples, features = [], []
    for turn in range(1, REPEATS):
        start = time.perf_counter()
        result = daemon.call("track.frames", frames=frames[turn % 2], handle=handle, binary=True, **options)
        samples.append({"client": (time.perf_counter() - start) * 1e6, **result["timing"], **result["stages"]})
        features.append(result["features"])
    daemon.call("release", handle=handle)
    return {key: statistics.median(sample[key] for sample in samples) for key in samples[0]}, features[0]


def peer_match_us(frames: Any, features: Any) -> float:
    def square(frame: Any, x: int, y: int, half: int) -> Any:
        return frame[max(y - half, 0) : y + half + 1, max(x - half, 0) : x + half + 1].copy()

    pairs = [
        (square(frames[1], x, y, HALF_BLOCK + PEER_SEARCH), square(frames[0], x, y, HALF_BLOCK))
        for x, y in zip(features["x"].astype(int), features["y"].astype(int), strict=True)
    ]
    return median_us(lambda: [cv2.matchTemplate(window, block, cv2.TM_SQDIFF) for window, block in pairs], 5)


def measure(daemon: Daemon, backend: str, frames: Any) -> Any:
    on_gpu = backend == "gpu"
    times, _ = follow(daemon, frames, backend=backend, levels=0, max_features=1)
    response = np.empty(frames[0].shape, np.float32)
    peer_us = median_us(lambda: cv2.cornerHarris(frames[0], 3, 3, 0.04, response), 5)
    ours_us = times["upload"] + times["corners"] + times["download"]
    print_ratio(f"{backend}: Harris, 1080p, with transfers", ours_us, "cornerHarris", peer_us)
    for count in (70, 1000):
        times, features = follow(daemon, frames, backend=backend, max_features=count)
        assert np.nanmedian(np.hypot(features["dx"] - 5.3, features["dy"] + 2.6)) < 0.1
        ours_us, peer_us = times["pyramid"] + times["match"], peer_match_us(frames, features)
        print_ratio(f"{backend}: pyramid and SSD, {count} features", ours_us, "matchTemplate", peer_us)
        if on_gpu:
            print_ratio("     with transfers", ours_us + times["upload"] + times["download"], "matchTemplate", peer_us)
        stages = ("upload", "pyramid", "corners", "match", "select", "download", "total")
        print("   ", ", ".join(f"{key} {elapsed_text(times[key])}" for key in stages))
    return np.stack(list(features.values()))


def main() -> None:
    cv2.setNumThreads(1)
    frames = [texture(1920, 1080), texture(1920, 1080, 5.3, -2.6)]
    with start_daemon() as daemon:
        real_gpu = daemon.print_hardware()
        check_rubber_whale(daemon)
        reference = measure(daemon, "cpu", frames)
        if real_gpu:
            np.testing.assert_allclose(measure(daemon, "gpu", frames), reference, atol=0.01)


if __name__ == "__main__":
    main()
