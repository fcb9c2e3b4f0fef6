"""What the tests of the weft command share."""

import json
import os
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt

ROOT = Path.cwd()
WEFT = str(ROOT / "tools/weft")
PLUGIN = ROOT / "tests/librepeat.so"
MOSAIC = ROOT / "graphs/mosaic.pbtxt"
IMAGENET = ROOT / "graphs/imagenet_tensor.pbtxt"
PHOTO = ROOT / "graphs/photos/chelsea.png"
MODELS = Path(os.environ["XDG_CACHE_HOME"], "weft/models")
VIDEOS = Path(os.environ["XDG_CACHE_HOME"], "weft/clips")
SHORT_VIDEO = VIDEOS / "realshort.mp4"
LONG_VIDEO = VIDEOS / "cockatoo.mp4"  # It decodes to 770 MB of frames.

RAW_RGB = ("-f", "rawvideo", "-pix_fmt", "rgb24")
EVERY_FRAME = ("-fps_mode", "passthrough")

# Written afresh for each test. It passes its one input to its one output.
COPY = "copy.pbtxt"
COPY_TEXT = """input_stream: "in"
output_stream: "out"
node { calculator: "PassThroughCalculator" input_stream: "in" output_stream: "out" }
"""

# Red, green, blue and yellow corners.
CORNERS = np.kron(
    np.array([[[200, 30, 30], [30, 200, 30]], [[30, 30, 200], [200, 200, 30]]], np.uint8),
    np.ones((32, 48, 1), np.uint8),
)


def noise(*shape: int, dtype: Any = np.uint8) -> npt.NDArray[Any]:
    return np.random.default_rng(1).integers(0, np.iinfo(dtype).max, shape, dtype)


def write_events(path: str, events: list[dict[str, object]]) -> None:
    Path(path).write_text("".join(json.dumps(event) + "\n" for event in events))


def read_events(path: str) -> list[Any]:
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def cpu_models(*nodes: str) -> list[str]:
    """Flags that keep those nodes' models on the CPU. Software drivers compile them slowly."""
    return [f"--set={node}.delegate.xnnpack={{}}" for node in nodes]


def ffmpeg(*arguments: object, stdin: bytes = b"") -> bytes:
    command = ["ffmpeg", "-v", "error", "-y", *map(str, arguments)]
    return subprocess.run(command, input=stdin, stdout=subprocess.PIPE, check=True).stdout


def probe(path: object, entries: str, tracks: str = "v") -> Any:
    command = ["ffprobe", "-v", "error", "-select_streams", tracks, "-of", "json"]
    return json.loads(subprocess.check_output([*command, "-show_entries", entries, str(path)]))


def timing(path: object) -> tuple[list[float], str]:
    """When each frame starts, and how long the track lasts, in seconds."""
    found = probe(path, "packet=pts_time:stream=duration")
    times = sorted(float(packet["pts_time"]) for packet in found["packets"])
    return times, found["streams"][0].get("duration")


def decode(path: object, frames: int = 1000) -> npt.NDArray[np.uint8]:
    """[frames, height, width, 3], as the ffmpeg program sees them."""
    size = probe(path, "stream=width,height")["streams"][0]
    raw = ffmpeg("-i", path, "-frames:v", frames, *EVERY_FRAME, *RAW_RGB, "-")
    return np.frombuffer(raw, np.uint8).reshape(-1, size["height"], size["width"], 3)


def exact_frames(path: object, red: float = 0.299, blue: float = 0.114) -> npt.NDArray[Any]:
    """The same for 4:2:0 video in the limited range, by the standard's formulas and unrounded.

    The ffmpeg program's own conversion is up to three levels off. The shares are BT.601's.
    """
    size = probe(path, "stream=width,height")["streams"][0]
    height, width = size["height"], size["width"]
    raw = ffmpeg("-i", path, *EVERY_FRAME, "-f", "rawvideo", "-pix_fmt", "nv12", "-")
    rows = np.frombuffer(raw, np.uint8).reshape(-1, height * 3 // 2, width).astype(np.float32)
    y = (rows[:, :height] - 16) / 219
    cb, cr = ((rows[:, height:, i::2].repeat(2, 1).repeat(2, 2) - 128) / 224 for i in (0, 1))
    r, b = y + 2 * (1 - red) * cr, y + 2 * (1 - blue) * cb
    g = (y - red * r - blue * b) / (1 - red - blue)
    return np.asarray(255 * np.stack([r, g, b], -1).clip(0, 1))


def sound(path: object, track: int = 0) -> bytes:
    """A track's packets, as they are stored."""
    return ffmpeg("-i", path, "-map", f"0:a:{track}", "-c", "copy", "-f", "data", "-")


def encode(frames: npt.NDArray[np.uint8], *arguments: object) -> None:
    """Has the ffmpeg program write [frames, height, width, 3]. The last argument is the file."""
    size = f"{frames.shape[2]}x{frames.shape[1]}"
    ffmpeg(*RAW_RGB, "-s", size, "-i", "-", *arguments, stdin=frames.tobytes())


def tag_as_turned(source: str, target: str, turns: int) -> None:
    """Copies an MP4 or MOV file, with a tag that asks for so many quarter turns anticlockwise.

    The ffmpeg program has no option for this that all of its versions share.
    """
    cos, sin = [(1, 0), (0, 1), (-1, 0), (0, -1)][turns]
    data = bytearray(Path(source).read_bytes())
    matrix = data.rindex(b"tkhd") + 44
    struct.pack_into(">5i", data, matrix, *(part << 16 for part in (cos, -sin, 0, sin, cos)))
    Path(target).write_bytes(data)


def distance(a: npt.NDArray[Any], b: npt.NDArray[Any]) -> float:
    """The mean absolute difference."""
    assert a.shape == b.shape, (a.shape, b.shape)
    return float(np.abs(a.astype(float) - b).mean())


class WeftTestCase(unittest.TestCase):
    """Runs each test in a folder of its own."""

    def setUp(self) -> None:
        os.chdir(self.enterContext(tempfile.TemporaryDirectory()))
        self.addCleanup(os.chdir, ROOT)
        Path(COPY).write_text(COPY_TEXT)

    def weft(
        self, *arguments: object, status: int = 0, **options: Any
    ) -> subprocess.CompletedProcess[str]:
        command = [WEFT, *map(str, arguments)]
        result = subprocess.run(command, capture_output=True, text=True, timeout=240, **options)
        self.assertEqual(result.returncode, status, result.stderr)
        return result

    def start(self, *arguments: object, **options: Any) -> subprocess.Popen[Any]:
        """Starts `weft run`, and kills it when the test ends."""
        command = [WEFT, "run", *map(str, arguments)]
        process = self.enterContext(subprocess.Popen(command, stdout=subprocess.PIPE, **options))
        self.addCleanup(process.kill)
        return process

    def copy(self, source: object, target: object) -> subprocess.CompletedProcess[str]:
        return self.weft("run", COPY, "--input", source, "--output", target)

    def read(self, path: object) -> Any:
        """The one picture or tensor that a graph gets from the file."""
        self.copy(path, "read.npy")
        return np.load("read.npy")

    def assert_same(self, actual: npt.NDArray[Any], expected: npt.NDArray[Any]) -> None:
        np.testing.assert_array_equal(actual, expected, strict=True)

    def assert_refused(self, name: object, error: str) -> None:
        self.assert_fails(error, COPY, "--input", name, "--output", "out_%d.npy")

    def assert_fails(self, error: str, *arguments: object, **options: Any) -> None:
        """`weft run` exits 1 with a message that matches `error`, and changes no file."""

        def contents() -> dict[Path, object]:
            return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}

        before = contents()
        result = self.weft("run", *arguments, status=1, **options)
        self.assertRegex(result.stderr, f"(?m)^weft: {error}")
        self.assertTrue(contents() == before, f"the files are now {os.listdir()}")
