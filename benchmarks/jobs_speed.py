"""Times `weft run` on a folder of photographs, and on a live stream. Run it by `./dev jobs`.

The exit status is 1 if the folder's rows differ from those of single runs.
"""

import argparse
import http.server
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from typing import Any

import numpy as np
from scenes import BACKDROP, photo, pillow

ROOT = Path(__file__).resolve().parent.parent
WEFT = ROOT / "bazel-bin/tools/weft"
FORMATS = "jpg", "jpg", "jpg", "png", "webp", "tiff"
STREAM_RATE, STREAM_SECONDS = 60, 12
START_UP_SECONDS = 2


def make_photographs(folder: Path, count: int) -> None:
    """Crops of the project's photographs, from 200 to 2,000 pixels a side. Half have a face."""
    folder.mkdir()
    random = np.random.default_rng(1)
    sources = [photo(name) for name in ("astronaut", "chelsea", "astronaut", "coffee")]
    for index in range(count):
        source = sources[index % len(sources)]
        margins = random.integers(0, 80, 4) * [1, 0.5, -1, -1] + [0, 0, *source.size]
        crop = source.crop(tuple(margins))
        width = int(200 * 10 ** random.random())
        size = width, round(width * crop.height / crop.width)
        path = folder / f"{index:05}.{FORMATS[index % len(FORMATS)]}"
        crop.resize(size, pillow.BILINEAR).save(path, compress_level=1, method=0)


def landmarks_of(source: Path, table: Path) -> tuple[float, float]:
    """Gives the seconds that the run took, and for a folder its peak memory in MiB."""
    flags = f"--input={source}", f"--output=landmarks={table}"
    start = time.perf_counter()
    command = [str(WEFT), "run", str(ROOT / "graphs/face_mesh.pbtxt"), "--gpu=none", *flags]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    peak = 0
    # The peak that wait4 gives would start from this script's own.
    while source.is_dir() and process.poll() is None:
        if found := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text()):
            peak = int(found[1])
        time.sleep(0.02)
    if process.wait() != 0:
        sys.exit(f"{' '.join(command)} failed")
    return time.perf_counter() - start, peak / 1024


def time_folder(work: Path, count: int) -> None:
    folder, table = work / "photos", work / "rows.csv"
    make_photographs(folder, count)
    together, memory = landmarks_of(folder, table)
    rows = table.read_text().splitlines()[1:]
    apart, single_rows = 0.0, []
    for path in sorted(folder.iterdir()):
        apart += landmarks_of(path, table)[0]
        single_rows += table.read_text().splitlines()[1:]
    print(f"{count} files: {together:.1f} s in one run, {apart:.1f} s in single runs", end="")
    print(f", {apart / together:.1f} times as long; {len(rows)} rows", flush=True)
    if rows != single_rows:
        sys.exit("the rows differ")
    for path in list(folder.iterdir()):
        for copy in range(9):
            os.link(path, folder / f"copy{copy}_{path.name}")
    larger = landmarks_of(folder, table)[1]
    print(f"Peak memory: {memory:.0f} MiB for {count} files, {larger:.0f} MiB for {10 * count}")


def stream_frames(work: Path) -> list[bytes]:
    """A person at 720p, as H.264 in MPEG-TS, cut before each frame."""
    still, clip = work / "still.png", work / "stream.ts"
    frame = pillow.new("RGB", (1400, 720), BACKDROP)
    frame.paste(photo("astronaut").resize((720, 720)), (340, 0))
    frame.save(still)
    source = f"-loop 1 -framerate {STREAM_RATE} -t {STREAM_SECONDS} -i {still}"
    sway = "-vf crop=1280:720:60+60*sin(t):0,format=yuv420p"
    codec = "-c:v libx264 -preset ultrafast -tune zerolatency"
    subprocess.run(f"ffmpeg -v error {source} {sway} {codec} {clip}".split(), check=True)
    listing = f"ffprobe -v error -show_entries packet=pos -of json {clip}".split()
    starts = [
        int(packet["pos"]) for packet in json.loads(subprocess.check_output(listing))["packets"]
    ]
    data = clip.read_bytes()
    return [data[a:b] for a, b in zip([0, *starts[1:]], [*starts[1:], len(data)], strict=True)]


def time_stream(work: Path) -> None:
    frames, sent = stream_frames(work), []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.send_response(200)
            self.end_headers()
            start = time.perf_counter()
            for index, frame in enumerate(frames):
                sent.append(start + index / STREAM_RATE)
                time.sleep(max(sent[-1] - time.perf_counter(), 0))
                self.wfile.write(frame)

        def log_message(self, *arguments: Any) -> None:
            pass

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.handle_request).start()
        # With two poses to find, the detector runs on every frame too.
        graph = str(ROOT / "graphs/pose_tracking.pbtxt"), "--gpu=none", "--side=num_poses=2"
        flags = f"--input=http://127.0.0.1:{server.server_port}", "--output=landmarks=-"
        command = [str(WEFT), "run", *graph, *flags, f"--output={work}/marked.mp4"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as run:
            results = [
                (time.perf_counter(), json.loads(line)["t"] / 1e6) for line in run.stdout or ()
            ]
    lags = [
        1e3 * (now - sent[round(t * STREAM_RATE)]) for now, t in results if t > START_UP_SECONDS
    ]
    rate = len(lags) / (STREAM_SECONDS - START_UP_SECONDS)
    print(f"A stream of {STREAM_RATE} frames a second: {rate:.1f} results a second", end="")
    print(f", {statistics.median(lags):.0f} ms behind at the median, {max(lags):.0f} ms at most")


def main() -> None:
    parser = argparse.ArgumentParser("./dev jobs", description=__doc__)
    parser.add_argument("part", nargs="?", choices=["folder", "stream"], help="by default, both")
    parser.add_argument("--files", type=int, default=1000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        if options.part != "stream":
            time_folder(Path(work), options.files)
        if options.part != "folder":
            time_stream(Path(work))


if __name__ == "__main__":
    main()
