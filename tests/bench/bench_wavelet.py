"""The wavelet transform: against PyWavelets and OpenJPEG for its numbers, and against PyWavelets for its speed."""

from __future__ import annotations

import shutil
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import pywt
from harness import Daemon, elapsed_text, find_data, median_us, print_ratio, start_daemon
from scenes import texture

LEVELS, REPEATS = 5, 5


def peer_9_7(image: Any, levels: int) -> Any:
    """PyWavelets' bior4.4, cut and scaled to JPEG 2000's conventions. Every level must have even sides."""
    out = image - 128.0
    for level in range(levels):
        band = out[: out.shape[0] >> level, : out.shape[1] >> level]
        for lines in (band, band.swapaxes(0, 1)):
            half = len(lines) // 2
            low, high = pywt.dwt(lines, "bior4.4", "reflect", axis=0)
            lines[:half], lines[half:] = low[2 : 2 + half] / np.sqrt(2), -high[2 : 2 + half] * np.sqrt(2)
    return out


def peer_lowest_band(image: Any, levels: int, tile: int) -> Any:
    """The LL band of the 5/3 transform, as OpenJPEG decodes a lossless file at a lower resolution."""
    with tempfile.TemporaryDirectory() as folder:
        cv2.imwrite(f"{folder}/in.pgm", image)
        for command in (
            f"opj_compress -i in.pgm -o in.j2k -t {tile},{tile}",
            f"opj_decompress -i in.j2k -o out.pgm -r {levels}",
        ):
            subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
        return cv2.imread(str(Path(folder, "out.pgm")), cv2.IMREAD_UNCHANGED)


def lowest_band_places(size: int, levels: int, tile: int) -> list[int]:
    def reduce(coordinate: int) -> int:
        return -(-coordinate >> levels)

    return [start + i for start in range(0, size, tile) for i in range(reduce(min(start + tile, size)) - reduce(start))]


def check(daemon: Daemon, backend: str, image: Any) -> None:
    def transform(**params: Any) -> Any:
        return daemon.call("wavelet.transform", backend=backend, binary=True, **params)

    error = np.abs(transform(image=image, filter="9/7", levels=LEVELS)["coefficients"] - peer_9_7(image, LEVELS)).max()
    print(f"{backend}: 9/7 is within {error:.2g} of PyWavelets")
    assert error < 1e-3
    for tile in (512, 101):
        options = {"levels": 3, "tile_width": tile, "tile_height": tile}
        coefficients = transform(image=image, **options)["coefficients"]
        assert np.array_equal(transform(coefficients=coefficients, **options)["image"], image)
        if shutil.which("opj_compress"):
            places = np.ix_(*(lowest_band_places(size, 3, tile) for size in image.shape))
            assert np.array_equal(np.clip(coefficients[places] + 128, 0, 255), peer_lowest_band(image, 3, tile))
            print(f"{backend}: the 5/3 LL band in tiles of {tile} is OpenJPEG's")


def measure(daemon: Daemon, label: str, peer_us: float, **params: Any) -> Any:
    """Prints the times of a frame, and returns the last frame of the reply."""
    timings = []
    for _ in range(1 + REPEATS):
        result = daemon.call("wavelet.transform", filter="9/7", levels=LEVELS, binary=True, **params)
        timings.append(result["timing"])
    frames = result["coefficients" if "image" in params else "image"]
    stages = {key: statistics.median(timing[key] for timing in timings[1:]) / len(frames) for key in timings[0]}
    print_ratio(label, stages["upload"] + stages["solve"] + stages["download"], "PyWavelets", peer_us)
    print("   ", ", ".join(f"{key} {elapsed_text(value)}" for key, value in stages.items()))
    return frames[-1:]


def compare_speed(daemon: Daemon, real_gpu: bool) -> None:
    print(f"9/7, 4096 x 2160 colour, {LEVELS} levels, a frame; the peer works on float32 planes, on one core")
    planes = np.stack([np.tile(texture(1024, 540, seed=seed), (4, 4)) for seed in range(3)])
    reals = planes.astype(np.float32) - 128
    bands = [pywt.wavedec2(plane, "bior4.4", "reflect", LEVELS) for plane in reals]
    peer_us = median_us(lambda: [pywt.wavedec2(plane, "bior4.4", "reflect", LEVELS) for plane in reals], 3, 0)
    frame = np.ascontiguousarray(np.moveaxis(planes, 0, -1))[None]
    reference = measure(daemon, "cpu", peer_us, image=frame, backend="cpu")
    if not real_gpu:
        return
    for count in (1, 3):
        ours = measure(daemon, f"gpu, {count} in a call", peer_us, image=np.repeat(frame, count, 0), backend="gpu")
        assert np.abs(ours - reference).max() < 1e-3
    peer_us = median_us(lambda: [pywt.waverec2(plane, "bior4.4", "reflect") for plane in bands], 1)
    assert np.array_equal(measure(daemon, "gpu, inverse", peer_us, coefficients=ours, backend="gpu"), frame)


def main() -> None:
    path = find_data("reference/photos/camera.png")
    image = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE) if path else texture(512, 512)
    if not shutil.which("opj_compress"):
        print("Skipped: OpenJPEG's opj_compress is not on PATH")
    with start_daemon() as daemon:
        real_gpu = daemon.print_hardware()
        for backend in ("cpu", "gpu"):
            check(daemon, backend, image)
        compare_speed(daemon, real_gpu)


if __name__ == "__main__":
    main()
