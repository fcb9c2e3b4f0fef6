"""Times the Python package beside MediaPipe's. Run it by `./dev mediapipe python-speed [BUNDLE]`.

Each figure is a median. The two take turns, so that a change in the machine's load meets both.
"""

import argparse
import importlib
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import weft
from scenes import BACKDROP, Pixels, drawn_hand

ROUNDS = 7
PASS_THROUGH = """input_stream: "in" output_stream: "out"
node { calculator: "PassThroughCalculator" input_stream: "in" output_stream: "out" }"""

Timed = Callable[[], float]  # Gives seconds.


def timed(call: Callable[[], object]) -> Timed:
    def run() -> float:
        start = time.perf_counter()
        call()
        return time.perf_counter() - start

    return run


def compare(name: str, ours: Timed, theirs: Timed, calls: int, target: float) -> None:
    times: list[list[float]] = [[], []]
    for _ in range(ROUNDS + 1):
        for kept, call in zip(times, (ours, theirs), strict=True):
            kept += [call() for _ in range(calls)]
    weft_ms, mediapipe_ms = (1e3 * statistics.median(kept[calls:]) for kept in times)
    ratio = weft_ms / mediapipe_ms
    print(
        f"| {name} | {weft_ms:.3f} | {mediapipe_ms:.3f} | {ratio:.2f} | {target:.2f} |", flush=True
    )


def importing(module: str) -> Timed:
    script = (
        f"import time; t = time.perf_counter(); import {module}; print(time.perf_counter() - t)"
    )
    command = [sys.executable, "-c", script]
    return lambda: float(subprocess.run(command, capture_output=True, check=True).stdout)


def hand_at_720p() -> Pixels:
    frame = np.full((720, 1280, 3), BACKDROP, np.uint8)
    frame[:, 280:1000] = drawn_hand(720)
    return frame


def solution_tracking(mp: Any, frame: Pixels) -> Timed:
    hands = mp.solutions.hands.Hands(max_num_hands=1)
    return timed(lambda: hands.process(frame).multi_hand_landmarks[0].landmark[8].x)


def task_tracking(mp: Any, frame: Pixels, bundle: Path) -> Timed:
    vision = mp.tasks.vision
    options = vision.HandLandmarkerOptions(
        mp.tasks.BaseOptions(str(bundle)), vision.RunningMode.VIDEO
    )
    task = vision.HandLandmarker.create_from_options(options)
    clock = iter(range(0, 10**9, 33))

    def track() -> object:
        result = task.detect_for_video(mp.Image(mp.ImageFormat.SRGB, frame), next(clock))
        return result.hand_landmarks[0][8].x

    return timed(track)


def weft_pass_through(frame: Pixels) -> Timed:
    graph = weft.Graph.from_text(PASS_THROUGH)
    if not np.shares_memory(np.asarray(graph.process({"in": frame})["out"]), frame):
        sys.exit("Weft copied the array")
    return timed(lambda: np.asarray(graph.process({"in": frame})["out"]))


def mediapipe_pass_through(mp: Any, frame: Pixels) -> Timed:
    """By its quickest way, which shares a read-only array."""
    graph = mp.CalculatorGraph(graph_config=PASS_THROUGH)
    packets: list[Any] = []
    graph.observe_output_stream("out", lambda stream, packet: packets.append(packet))
    graph.start_run()
    clock = iter(range(10**9))

    def send() -> object:
        packet = mp.packet_creator.create_image_frame(
            frame, image_format=mp.ImageFormat.SRGB, copy=False
        )
        graph.add_packet_to_input_stream("in", packet.at(next(clock)))
        graph.wait_until_idle()
        return mp.packet_getter.get_image_frame(packets.pop()).numpy_view()

    return timed(send)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bundle", type=Path, nargs="?", help="hand_landmarker.task, to time it too")
    bundle = parser.parse_args().bundle
    ours, theirs = map(importlib.import_module, ["weft.mediapipe", "mediapipe"])
    frame = hand_at_720p()
    frame.flags.writeable = False

    print(f"| Case | Weft, ms | MediaPipe {theirs.__version__}, ms | Ratio | Target |")
    print("|---|---|---|---|---|")
    for module in "weft", "weft.mediapipe":
        compare(f"import {module}", importing(module), importing("mediapipe"), 1, 1 / 3)
    solutions = solution_tracking(ours, frame), solution_tracking(theirs, frame)
    compare("A tracked hand at 720p, solutions", *solutions, 20, 1)
    if bundle:
        tasks = task_tracking(ours, frame, bundle), task_tracking(theirs, frame, bundle)
        compare("A tracked hand at 720p, tasks", *tasks, 20, 1)
    passes = weft_pass_through(frame), mediapipe_pass_through(theirs, frame)
    compare("A 720p array through a pass-through graph", *passes, 500, 1 / 2)


if __name__ == "__main__":
    main()
