"""Made-up images whose motion is known exactly."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray


def texture(width: int, height: int, dx: float = 0, dy: float = 0, seed: int = 1) -> NDArray[np.uint8]:
    """Noise with detail at every scale, moved by (dx, dy) through its spectrum. It wraps around at the edges."""
    u, v = np.fft.rfftfreq(width), np.fft.fftfreq(height)[:, None]
    frequency = np.hypot(u, v)
    spectrum = np.fft.rfft2(np.random.default_rng(seed).normal(size=(height, width)))
    spectrum *= np.exp(-((frequency / 0.25) ** 2) - 2j * np.pi * (u * dx + v * dy)) / (frequency + 0.02)
    image = np.fft.irfft2(spectrum, (height, width))
    pixels: NDArray[np.uint8] = np.clip(np.rint(128 + 45 * image / image.std()), 0, 255).astype(np.uint8)
    return pixels
