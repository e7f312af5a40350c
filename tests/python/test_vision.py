import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
import pywt
import tifffile
from PIL import Image, ImageOps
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
    assert "cut.npy: the .npy array is cut short" in cgctl("wavelet", folder / "cut.npy", "--inverse", fails=True)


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


@pytest.mark.parametrize("expose", [lambda x: 0.7 * x, lambda x: 0.4 * x + 20, lambda x: 255 * (x / 255) ** 1.5])
def test_a_change_of_exposure_loses_few_features_and_biases_none(expose):
    frames = pan(2, dx=5, dy=2)
    steady = cgd.track(frames)
    frames[1] = np.rint(expose(frames[1].astype(float)))
    tracks = cgd.track(frames)
    assert np.isnan(tracks.dx).sum() - np.isnan(steady.dx).sum() < 0.02 * len(tracks.dx)
    assert np.nanmax(np.hypot(tracks.dx - 5, tracks.dy - 2)) < 0.15


def test_given_points_are_followed_under_their_row_numbers(folder):
    frames, points = pan(3), [[100.5, 80], [250, 200.25], [399, 0]]
    tracks = cgd.track(frames, points=points)
    assert tracks.id.tolist() == [0, 1, 2, 0, 1]
    assert np.allclose(tracks.x[3:], [116.5, 266], atol=0.02) and np.isnan(tracks.dx[2])
    tracker = cgd.Tracker(points=points)
    assert np.array_equal(np.concatenate([tracker.add(frame).x for frame in frames]), tracks.x)
    assert len(set(cgd.track(frames, points=points, add_corners=True, max_features=50).id)) >= 50

    paths = [save(folder / f"{k}.png", frame) for k, frame in enumerate(frames)]
    (folder / "p.csv").write_text("\ufeffName;Y;X\r\na;80;100,5\r\nb;200,25;250\r\nc;0;399\r\n")
    features = json.loads(cgctl("track", *paths, "--points", folder / "p.csv", "--json"))["features"]
    assert features["x"] == tracks.x.tolist()
    (folder / "p.csv").write_text("x,y\n1,two\n")
    assert "p.csv:2" in cgctl("track", *paths, "--points", folder / "p.csv", fails=True)
    for wrong, cause in [([[400, 1]], "outside the frame"), ([1, 2, 3], "pairs"), ([[np.nan, 1]], "outside")]:
        with pytest.raises(cgd.InputError, match=cause):
            cgd.track(frames, points=wrong)


def pixels_read(path, *options):
    """With no levels, the coefficients are the samples, less half their range."""
    result = json.loads(cgctl("wavelet", path, "--levels", "0", "--json", *options))
    return np.array(result["coefficients"]) + (0 if result["real"] else 1 << result["bits"] - 1)


@pytest.mark.parametrize("extension", ["jpg", "png", "tif"])
def test_orient_turns_an_image_as_a_viewer_does(extension, folder):
    stored, path = pan(1)[0, :24, :40], folder / f"photo.{extension}"
    for orientation in range(1, 9):
        exif = Image.Exif()
        exif[0x112] = orientation
        Image.fromarray(stored).save(path, exif=exif)
        as_stored = Image.fromarray(np.uint8(pixels_read(path)))
        as_stored.getexif()[0x112] = orientation
        assert np.array_equal(pixels_read(path, "--orient"), ImageOps.exif_transpose(as_stored)), orientation
    run = subprocess.run(["cgctl", "wavelet", path], capture_output=True, text=True, check=True)
    assert "--orient" in run.stderr and "40 x 24" in run.stdout


@pytest.mark.parametrize(
    ("pixels", "options"),
    [
        (noise(37, 50), {"compression": "zlib", "rowsperstrip": 8}),
        (noise(37, 50, bits=16), {"byteorder": ">", "tile": (16, 32)}),
        (noise(37, 50, 4), {"photometric": "rgb", "bigtiff": True}),
        (noise(37, 50, 3, bits=16), {"photometric": "rgb", "planarconfig": "separate"}),
        (np.float32(noise(37, 50) / 8 - 9), {}),
    ],
)
def test_a_tiff_file_keeps_its_samples(pixels, options, folder):
    tifffile.imwrite(folder / "a.tif", np.moveaxis(pixels, 2, 0) if "planarconfig" in options else pixels, **options)
    assert np.array_equal(pixels_read(folder / "a.tif"), pixels[..., :3] if pixels.ndim == 3 else pixels)


def test_tiff_palettes_stacks_and_faults(folder):
    path, frames = folder / "a.tif", pan(3)
    painted = Image.fromarray(noise(20, 30, 3)).quantize(16)
    painted.save(path, compression="tiff_lzw")
    assert np.array_equal(pixels_read(path), painted.convert("RGB"))
    tifffile.imwrite(path, frames, photometric="minisblack")
    assert json.loads(cgctl("track", path, "--json"))["features"]["x"] == cgd.track(frames).x.tolist()
    assert np.array_equal(pixels_read(path)[..., 0], frames)
    path.write_bytes(path.read_bytes()[:200_000])
    assert "truncated" in cgctl("wavelet", path, fails=True)
    tifffile.imwrite(path, np.int16(frames[0]))
    assert "signed samples of 16 bits" in cgctl("wavelet", path, fails=True)


@pytest.mark.parametrize("backend", ["cpu", "gpu"])
def test_real_numbers_are_neither_shifted_nor_rounded(backend, start_daemon):
    options = {"backend": backend, "client": cgd.Client(start_daemon(gpu=backend == "gpu").address)}
    image = np.random.default_rng(2).normal(size=(64, 96, 3))
    bands = cgd.wavelet(image[..., 0], levels=1, **options)
    low = pywt.dwt2(image[..., 0], "bior4.4", mode="reflect")[0][2:-2, 2:-2] / 2
    assert np.abs(bands[:32, :48] - low).max() < 1e-5  # single precision
    bands = cgd.wavelet(image, levels=3, tile=48, colour_transform=True, **options)
    assert np.abs(cgd.inverse_wavelet(2 * bands, **options) - 2 * image).max() < 1e-4
    with pytest.raises(cgd.InputError, match="finite"):
        cgd.wavelet(image * np.nan, **options)
    with pytest.raises(cgd.InputError, match="9/7"):
        cgd.wavelet(image, real=True, filter="5/3", **options)


def test_floats_that_are_8_bit_samples_stay_so():
    assert np.array_equal(cgd.wavelet(np.float64(noise(20, 30))), cgd.wavelet(noise(20, 30)))


@pytest.mark.parametrize("image", [noise(40, 50, 3, bits=16), np.float32(noise(40, 50, 3) / 7)])
def test_an_npz_file_holds_the_settings_and_an_inverse_without_them_says_so(image, folder):
    np.save(folder / "image.npy", image)
    outputs = ["--output", folder / "c.npz", "--output", folder / "c.npy"]
    cgctl("wavelet", folder / "image.npy", "--levels", "2", "--tile", "32x16", "--colour-transform", *outputs)
    assert np.load(folder / "c.npz")["levels"] == 2
    assert "not all given" not in cgctl("wavelet", folder / "c.npz", "--inverse", "--output", folder / "back.npy")
    assert np.abs(np.load(folder / "back.npy") - image).max() < 1e-3
    assert "not all given" in cgctl("wavelet", folder / "c.npy", "--inverse")
    with pytest.warns(cgd.ModelWarning, match="5 levels"):
        cgd.inverse_wavelet(np.load(folder / "c.npy"))
    (folder / "cut.npz").write_bytes((folder / "c.npz").read_bytes()[:9000])
    assert "cut short" in cgctl("wavelet", folder / "cut.npz", "--inverse", fails=True)


@pytest.mark.parametrize(("dtype", "order"), [("u1", "F"), ("i2", "C"), (">u2", "F"), (">f4", "C"), ("f8", "F")])
def test_an_npy_file_may_have_any_order_and_type(folder, dtype, order):
    image = np.random.default_rng(1).integers(0, 256, (12, 20, 3), dtype=np.uint8)
    np.save(folder / "image.npy", image.astype(dtype, order=order))
    cgctl("wavelet", folder / "image.npy", "--bits", "8", "--output", folder / "c.npy")
    assert np.array_equal(np.load(folder / "c.npy"), cgd.wavelet(image))
