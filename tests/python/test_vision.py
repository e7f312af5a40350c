import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
import pywt
from PIL import Image
from scipy.ndimage import gaussian_filter

import cgd


def noise(*shape, bits=8):
    return np.random.default_rng(1).integers(0, 1 << bits, shape).astype(np.uint8 if bits == 8 else np.uint16)


def pan(count, dx=16, dy=-3):
    smooth = gaussian_filter(noise(300, 400) - 128.0, 2, mode="wrap")
    image = np.clip(128 + 4 * smooth, 0, 255).astype(np.uint8)
    return np.stack([np.roll(image, (k * dy, k * dx), (0, 1)) for k in range(count)])


def save(path, pixels):
    Image.fromarray(pixels).save(path)
    return path


def cgctl(*words, stdin=b"", fails=False):
    done = subprocess.run(["cgctl", *map(str, words)], input=stdin, capture_output=True, check=False)
    assert (done.returncode != 0) == fails, done.stderr
    return (done.stderr if fails else done.stdout).decode()


def y4m(frames, space="420jpeg", chroma_bytes=2 * 200 * 150):
    head = f"YUV4MPEG2 W400 H300 F25:1 Ip A1:1 C{space}\n".encode()
    return head + b"".join(b"FRAME\n" + frame.tobytes() + bytes(chroma_bytes) for frame in frames)


def test_nine_seven_matches_pywavelets():
    image = noise(24, 36)
    expected = image - 128.0
    for lines in (expected, expected.T):
        half = len(lines) // 2
        low, high = pywt.dwt(lines, "bior4.4", "reflect", axis=0)
        lines[:half], lines[half:] = low[2 : 2 + half] / np.sqrt(2), -high[2 : 2 + half] * np.sqrt(2)
    np.testing.assert_allclose(cgd.wavelet(image, filter="9/7", levels=1), expected, atol=1e-3)


@pytest.mark.parametrize("tile", [64, 21])
def test_the_five_three_low_band_is_what_openjpeg_decodes(folder, tile):
    image = noise(63, 63)
    save(folder / "in.pgm", image)
    for command in (
        f"opj_compress -i in.pgm -o in.j2k -n 3 -t {tile},{tile}",
        "opj_decompress -i in.j2k -o out.pgm -r 2",
    ):
        subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    places = [start + i for start in range(0, 63, tile) for i in range(-start // 4 - -min(start + tile, 63) // 4)]
    low = cgd.wavelet(image, levels=2, tile=tile)[np.ix_(places, places)]
    assert np.array_equal(np.clip(low + 128, 0, 255), Image.open(folder / "out.pgm"))


def test_streamed_and_text_coefficients_are_the_same_and_invert():
    frames = noise(3, 9, 7, 3, bits=12)
    options = {"filter": "9/7", "bits": 12, "colour_transform": True}
    whole = cgd.wavelet(frames, **options)
    assert np.array_equal(cgd.wavelet(frames, stream=True, **options), whole)
    assert np.array_equal(np.float32(cgd.wavelet(frames, binary=False, **options)), whole)
    assert np.array_equal(cgd.inverse_wavelet(whole.tolist(), **options), frames)


@pytest.mark.parametrize(
    ("method", "params", "message"),
    [
        ("wavelet.transform", {}, "image"),
        ("wavelet.transform", {"image": noise(4, 4, 2)}, "1 or 3 channels"),
        ("wavelet.transform", {"image": [[]]}, "sides from 1"),
        ("wavelet.transform", {"image": [[1, -1]]}, "from 0 to 255"),
        ("wavelet.transform", {"image": noise(4, 4, bits=16), "bits": 10}, "from 0 to 1023"),
        ("wavelet.transform", {"image": noise(4, 4), "colour_transform": True}, "grey"),
        ("wavelet.transform", {"coefficients": np.full((2, 2), np.nan)}, "finite"),
        ("track.frames", {"frames": [1, 2]}, "shape"),
        ("track.frames", {"frames": noise(9, 9), "block": 8}, "odd"),
    ],
)
def test_bad_requests_name_the_cause(method, params, message):
    with pytest.raises(cgd.InputError, match=message):
        cgd.call(method, params)


@pytest.mark.parametrize("first", [0, 131_071, 131_072, 399_999])
def test_the_first_bad_value_of_a_large_frame_is_named(first):
    values = np.zeros(400_000, np.uint16)
    values[-1], values[first] = 2000, 1024
    with pytest.raises(cgd.InputError, match="holds 1024"):
        cgd.wavelet(values.reshape(500, 800), bits=10)
    with pytest.raises(cgd.InputError, match=f"element {first}$"):
        cgd.inverse_wavelet(np.where(values, np.inf, 0).astype(np.float32).reshape(500, 800))


@pytest.mark.parametrize("image", [noise(21, 34, 3), noise(21, 34, bits=16)])
def test_the_wavelet_command_writes_npy_and_pictures_and_inverts(folder, image):
    path = save(folder / "in.png", image)
    options = ["--levels", 3, "--tile", "13x11", "--bits", 8 * image.itemsize]
    assert json.loads(cgctl("wavelet", path, *options, "--json", "--output", folder / "c.npy"))["filter"] == "5/3"
    assert np.array_equal(np.load(folder / "c.npy"), cgd.wavelet(image, levels=3, tile=(13, 11)))
    cgctl("wavelet", folder / "c.npy", "--inverse", *options, "--output", folder / "back.png")
    assert np.array_equal(Image.open(folder / "back.png"), image)
    cgctl("wavelet", path, "--output", folder / "bands.png")
    assert Image.open(folder / "bands.png").size == (34, 21)
    (folder / "cut.npy").write_bytes((folder / "c.npy").read_bytes()[:-1])
    assert "truncated" in cgctl("wavelet", folder / "cut.npy", "--inverse", fails=True)


def test_a_tracker_fed_frame_by_frame_gives_what_one_call_does():
    frames = pan(3)
    whole, tracker = cgd.track(frames), cgd.Tracker()
    parts = [tracker.add(frame) for frame in frames]
    for name in ("frame", "id", "x", "dy"):
        np.testing.assert_array_equal(np.concatenate([getattr(part, name) for part in parts]), getattr(whole, name))
    np.testing.assert_array_equal(cgd.track(frames, stream=True).dx, whole.dx)
    with pytest.raises(cgd.InputError, match="same size"):
        tracker.add(frames[0, 1:])


def test_the_track_command_follows_two_images(folder):
    paths = [save(folder / f"{i}.png", np.dstack([frame] * 3)) for i, frame in enumerate(pan(2))]
    features = json.loads(cgctl("track", *paths, "--json", "--overlay", folder / "o.png"))["features"]
    errors = np.hypot(np.array(features["dx"], float) - 16, np.array(features["dy"], float) + 3)
    assert len(errors) > 100
    assert None in features["dx"]
    assert np.mean(errors < 0.15) > 0.8
    assert (np.asarray(Image.open(folder / "o.png")) == (40, 255, 110)).all(2).sum() > 500


def test_the_track_command_reads_y4m_and_writes_csv():
    frames = pan(3)
    tracks = cgd.track(frames)
    for video in (y4m(frames), y4m(frames.astype("<u2") << 2, "444p10", 4 * 400 * 300)):
        table = np.genfromtxt(cgctl("track", "--output", "-", stdin=video).splitlines(), delimiter=",", names=True)
        for name in ("frame", "id", "x", "y", "dx", "dy"):
            np.testing.assert_array_equal(table[name], getattr(tracks, name))


def test_damaged_and_unequal_frames_are_refused_and_leave_no_output(folder):
    whole, small = save(folder / "a.png", pan(1)[0]), save(folder / "small.png", noise(30, 40))
    (folder / "cut.png").write_bytes(whole.read_bytes()[:3000])
    for command, output in (("track", folder / "out.csv"), ("wavelet", folder / "out.npy")):
        assert "small.png is 40 x 30" in cgctl(command, whole, small, "--output", output, fails=True)
        assert "cut.png" in cgctl(command, whole, folder / "cut.png", "--output", output, fails=True)
        assert not output.exists()
    assert "truncated or damaged in frame 1" in cgctl("track", stdin=y4m(pan(2))[:-1], fails=True)
    assert "not Y4M" in cgctl("track", stdin=b"hello", fails=True)
    assert "two frames" in cgctl("track", whole, fails=True)


def test_rubber_whale():
    data = Path(os.environ.get("CGD_TEST_DATA", ""), "reference/rubberwhale")
    if not data.exists():
        pytest.skip("CGD_TEST_DATA does not hold RubberWhale")
    features = json.loads(cgctl("track", data / "frame10.png", data / "frame11.png", "--json"))["features"]
    flow = np.fromfile(data / "flow10.flo", "<f4", offset=12).reshape(388, 584, 2)[features["y"], features["x"]]
    errors = np.hypot(*(np.array([features["dx"], features["dy"]], float) - flow.T))[np.abs(flow).max(1) < 1e9]
    assert np.nanmedian(errors) <= 0.1
    assert np.mean(errors < 1) >= 0.93
