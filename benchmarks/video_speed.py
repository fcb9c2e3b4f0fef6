"""Times a 1080p video from file to file: `weft run`, beside a MediaPipe and OpenCV script.

Run it by `./dev mediapipe video-speed [CASE...]`. Both track, draw and encode with x264, on the CPU
and in turns. It fails unless their videos have all the frames and the same encoder settings. The
ffmpeg program is timed too, as it only decodes and encodes the clip, since neither can beat that.
"""

import argparse
import json
import re
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
import scenes

HERE = Path(__file__).parent
CASES = ["hand_tracking", "face_mesh"]
SIZE = (1920, 1080)
FFMPEG = ["ffmpeg", "-v", "error", "-y"]
BT709 = "-colorspace bt709 -color_primaries bt709 -color_trc bt709 -color_range tv".split()
FROM_RGB = "-vf scale=out_color_matrix=bt709:out_range=tv -pix_fmt yuv420p".split()
# As in media/video/video_encoder.cc.
X264 = "partitions=i8x8,i4x4:subme=1:me=dia:weightp=0:qp=19:scenecut=0"
ENCODER = [*"-c:v libx264 -preset veryfast -bf 0 -x264-params".split(), X264, *BT709]

Command = list[str | Path]


def write_clip(path: Path, frames: int) -> None:
    """A face and two hands, as a hand-held camera with a noisy sensor would see them."""
    still = scenes.pillow.fromarray(scenes.portrait()).resize((2112, 1188), scenes.pillow.LANCZOS)
    hand = scenes.drawn_hand(600)
    outline = np.any(np.array(hand) != scenes.BACKDROP, axis=2)
    for left, step in (60, 1), (1400, -1):
        picture, mask = (scenes.pillow.fromarray(np.array(p)[:, ::step]) for p in (hand, outline))
        still.paste(picture, (left, 560), mask)
    still.save(path.with_suffix(".png"))
    sway = f"crop={SIZE[0]}:{SIZE[1]}:96+90*sin(n/19):54+50*sin(n/13)"
    chain = f"loop=-1:1,{sway},scale=out_color_matrix=bt709,format=yuv420p,noise=c0s=4:c0f=t"
    source: Command = ["-framerate", "30", "-i", path.with_suffix(".png"), "-vf", chain]
    encoder = ["-c:v", "libx264", "-preset", "veryfast", "-b:v", "12M", *BT709]
    subprocess.run([*FFMPEG, *source, "-frames:v", str(frames), *encoder, path], check=True)


def output_of(command: Command) -> str:
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode != 0:
        sys.exit(result.stderr)
    return result.stdout


def frames_in(video: Path) -> int:
    flags = (
        "-v error -select_streams v -count_packets -show_entries stream=nb_read_packets -of json"
    )
    streams = json.loads(output_of(["ffprobe", *flags.split(), video]))["streams"]
    return int(streams[0]["nb_read_packets"])


def x264_settings(video: Path) -> bytes:
    """The encoder writes its version and all its options into the first frame."""
    found = re.search(rb"x264 - core [^\0]*", video.read_bytes())
    return found[0] if found else sys.exit(f"{video.name} was not encoded by x264")


def timed(command: Command) -> tuple[float, float]:
    """Seconds on the clock, and seconds of all the cores together."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    output_of(command)
    seconds, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    return seconds, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def commands_for(weft: str, case: str, clip: Path, folder: Path) -> dict[str, Command]:
    """Each writes a video that has its name."""
    graph, peer = (
        HERE.parent / f"graphs/{case}.pbtxt",
        [sys.executable, str(HERE / "video_peer.py")],
    )
    ours = [f"--input={clip}", f"--output={folder}/Weft.mp4", "--gpu=none", "--no-audio"]
    return {
        "Weft": [weft, "run", graph, *ours],
        "MediaPipe": [*peer, case, clip, folder / "MediaPipe.mp4", *FROM_RGB, *ENCODER],
        "ffmpeg": [*FFMPEG, "-i", clip, "-an", *ENCODER, folder / "ffmpeg.mp4"],
    }


def count_subjects(commands: dict[str, Command], folder: Path) -> dict[str, int]:
    """Those of all frames together. These runs also warm the caches."""
    table = folder / "landmarks.jsonl"
    output_of([*commands["Weft"], f"--output=landmarks={table}"])
    ours = sum(len(json.loads(line)["protos"]) for line in table.read_text().splitlines())
    return {"Weft": ours, "MediaPipe": int(output_of(commands["MediaPipe"]))}


def compare(weft: str, case: str, clip: Path, rounds: int, folder: Path) -> None:
    frames, first = frames_in(clip), folder / "first.mp4"
    output_of([*FFMPEG, "-i", clip, "-an", "-frames:v", "1", "-c", "copy", first])
    commands = commands_for(weft, case, clip, folder)
    start_ups = commands_for(weft, case, first, folder)
    subjects = count_subjects(commands, folder)
    times = defaultdict(list)
    for _ in range(rounds):
        for name, command in commands.items():
            times[name].append((timed(start_ups[name])[0], *timed(command)))

    videos = {name: folder / f"{name}.mp4" for name in commands}
    if {frames_in(video) for video in videos.values()} != {frames}:
        sys.exit("an output has another number of frames than the clip")
    if len(settings := set(map(x264_settings, videos.values()))) != 1:
        sys.exit(f"the encoders' settings differ: {settings}")

    print(f"{case}, {frames} frames of {clip.stat().st_size / frames / 1e3:.0f} kB")
    rates = {}
    for name, own in times.items():
        start_up, seconds, busy = map(statistics.median, zip(*own, strict=True))
        rates[name] = np.array([frames / seconds, (frames - 1) / (seconds - start_up)])
        slowest, fastest = (frames / pick(one[1] for one in own) for pick in (max, min))
        print(
            f"  {name:9} {rates[name][0]:.1f} frames/s ({slowest:.1f} to {fastest:.1f}),",
            f"{rates[name][1]:.1f} after {start_up:.2f} s of start-up;",
            f"{1e3 * busy / frames:.1f} ms of CPU,",
            f"{videos[name].stat().st_size / frames / 1e3:.0f} kB",
            f"and {subjects.get(name, 0) / frames:.2f} subjects a frame",
        )
    whole, steady = rates["Weft"] / rates["MediaPipe"]
    print(f"  Weft's rate is {whole:.2f} times MediaPipe's, and {steady:.2f} after start-up")


def main() -> None:
    parser = argparse.ArgumentParser("./dev mediapipe video-speed", description=__doc__)
    parser.add_argument("weft", help=argparse.SUPPRESS)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"of {', '.join(CASES)}")
    parser.add_argument("--clip", type=Path, help="a video of your own, in place of the drawn one")
    parser.add_argument("--frames", type=int, default=150, help="the drawn clip's length")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_intermixed_args()
    if unknown := set(options.cases) - set(CASES):
        parser.error(f"there is no case {unknown.pop()}")
    with tempfile.TemporaryDirectory() as scratch:
        clip = options.clip or Path(scratch, "clip.mp4")
        if not options.clip:
            write_clip(clip, options.frames)
        for case in options.cases or CASES:
            compare(options.weft, case, clip, options.rounds, Path(scratch))


if __name__ == "__main__":
    main()
