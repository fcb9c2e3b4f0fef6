"""Times the ten tasks beside MediaPipe's. Run it by `./dev mediapipe tasks-speed FOLDER [CASE...]`.

Each figure is the median latency in video mode, from a 720p frame on the host until all results
are there too. Weft is called through its C++ API. MediaPipe is called through its Python API, whose
time includes making the results' Python objects. The two take turns, a few frames at a time.

Weft's time is to be at most MediaPipe's on the CPU, and at most a third of its GPU delegate's on a
GPU. The exit status is 1 if Weft fails or loses a subject.
"""

import argparse
import math
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import time_graph
from tasks_workers import Frame, Results, Task, Worker, WorkerError

CORES = len(os.sched_getaffinity(0))
CPU_TARGET, GPU_TARGET = 1, 1 / 3
WARM_UP_FRAMES = 5
ROUNDS = 5


def has(*streams: str) -> Callable[[Results], bool]:
    return lambda results: all(results.get(stream) for stream in streams)


def has_classes(results: Results) -> bool:
    return any(head.get("classification") for head in results.get("classes", []))


def has_person_in_the_middle(results: Results) -> bool:
    """The frame's middle is the person's neck."""
    masks = results.get("confidence_masks", [])
    middles = [mask["middle"] for mask in masks]
    return middles[0] > 0.5 if len(masks) == 1 else len(masks) == 21 and middles[15] == max(middles)


@dataclass(frozen=True)
class Case:
    task: str
    model: str
    frame: str
    finds: Callable[[Results], bool]  # It must hold in every timed frame.
    options: dict[str, bool | int | float] = field(default_factory=dict)


CASES = {
    "face_detector": Case("face_detector", "face_detector.tflite", "portrait", has("detections")),
    "face_landmarker": Case(
        "face_landmarker",
        "face_landmarker.task",
        "portrait",
        has("landmarks", "blendshapes", "matrices"),
        {"output_face_blendshapes": True, "output_facial_transformation_matrixes": True},
    ),
    "hand_landmarker": Case(
        "hand_landmarker", "hand_landmarker.task", "one_hand", has("landmarks")
    ),
    "gesture_recognizer": Case(
        "gesture_recognizer", "gesture_recognizer.task", "one_hand", has("gestures")
    ),
    "pose_landmarker": Case(
        "pose_landmarker", "pose_landmarker.task", "whole_body", has("landmarks")
    ),
    "pose_landmarker, mask": Case(
        "pose_landmarker",
        "pose_landmarker.task",
        "whole_body",
        has("landmarks", "masks"),
        {"output_segmentation_masks": True},
    ),
    "holistic_landmarker": Case(
        "holistic_landmarker",
        "holistic_landmarker.task",
        "whole_body",
        has("pose_landmarks", "face_landmarks", "left_hand_landmarks", "right_hand_landmarks"),
    ),
    "object_detector": Case(
        "object_detector",
        "object_detector.tflite",
        "portrait",
        has("detections"),
        {"score_threshold": 0.5},
    ),
    "image_classifier": Case(
        "image_classifier", "image_classifier.tflite", "portrait", has_classes, {"max_results": 5}
    ),
    "image_embedder": Case(
        "image_embedder", "image_classifier.tflite", "portrait", has("embeddings")
    ),
    "image_segmenter": Case(
        "image_segmenter", "selfie_segmenter.tflite", "portrait", has_person_in_the_middle
    ),
    "image_segmenter, 21 masks": Case(
        "image_segmenter", "deeplab_v3.tflite", "portrait", has_person_in_the_middle
    ),
}


class Runner:
    """One case, by one framework, on one device. After a failure it runs no more."""

    def __init__(self, worker: Worker, task: Task, case: Case, frame: Path) -> None:
        self.worker, self.task, self.case, self.frame = worker, task, case, frame
        self.frames = 0
        self.times: list[float] = []
        self.failure = ""

    def run_frame(self) -> tuple[float, bool]:
        height, width, _ = time_graph.FRAME_SHAPE
        self.frames += 1
        answer = self.worker.ask(Frame(str(self.frame), width, height, 33 * self.frames))
        return answer["ms"], self.case.finds(answer["results"])

    def warm_up(self) -> None:
        try:
            self.worker.ask(self.task)
            for _ in range(WARM_UP_FRAMES):
                self.run_frame()
        except WorkerError as error:
            self.failure = str(error)

    def take_turn(self, seconds: float) -> None:
        """It times at least three frames, after one that wakes the device and fills the caches."""
        if self.failure:
            return
        end = time.perf_counter() + seconds
        turn: list[tuple[float, bool]] = []
        try:
            while len(turn) < 4 or time.perf_counter() < end:
                turn.append(self.run_frame())
        except WorkerError as error:
            self.failure = str(error)
        self.times += [ms for ms, _ in turn[1:]]
        if not all(is_found for _, is_found in turn):
            self.failure = f"{self.worker.name}: it did not find the subject in every frame"

    def median(self) -> float:
        return math.nan if self.failure else statistics.median(self.times)


# By framework and device, in the table's order.
Row = dict[tuple[str, str], Runner]


def row_for(case: Case, options: argparse.Namespace) -> Row:
    sides = [("MediaPipe", "none"), ("Weft", "none")] if "none" in options.gpu else []
    if apis := [gpu for gpu in options.gpu if gpu != "none"]:
        sides += [("MediaPipe", "gl"), *(("Weft", api) for api in apis)]
    frame = time_graph.frame_file(case.frame, options.frames)
    return {
        (name, gpu): Runner(
            Worker.of_weft(options.programs) if name == "Weft" else Worker.of_mediapipe(),
            Task(case.task, str(options.folder / case.model), case.options, True, gpu),
            case,
            frame,
        )
        for name, gpu in sides
    }


def timed_rows(names: Sequence[str], options: argparse.Namespace) -> Iterator[tuple[str, Row]]:
    """A few cases load and compile side by side. Nothing else runs while one is timed."""
    at_once = max(CORES // 4, 1)
    for first in range(0, len(names), at_once):
        rows = {name: row_for(CASES[name], options) for name in names[first : first + at_once]}
        with ThreadPoolExecutor(CORES) as pool:
            list(pool.map(Runner.warm_up, [r for row in rows.values() for r in row.values()]))
        for name, row in rows.items():
            for _ in range(ROUNDS):
                for runner in row.values():
                    runner.take_turn(options.seconds / ROUNDS)
            for runner in row.values():
                runner.worker.close()
            yield name, row


def columns_of(row: Row) -> Iterator[tuple[str, str]]:
    """Each heading, with its cell. A star marks a ratio that is above its target."""
    peer_ms = math.nan
    for (name, gpu), runner in row.items():
        ms, is_cpu = runner.median(), gpu == "none"
        if name == "MediaPipe":
            peer_ms = ms
            yield "MP CPU" if is_cpu else "MP GPU", f"{ms:.2f}"
        else:
            yield "CPU" if is_cpu else gpu.upper(), f"{ms:.2f}"
            target, ratio = CPU_TARGET if is_cpu else GPU_TARGET, ms / peer_ms
            yield f"≤ {target:.2f} ", f"{ratio:.2f}{'*' if ratio > target else ' '}"


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "./dev mediapipe tasks-speed",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("folder", type=Path, metavar="FOLDER", help="it has the tasks' files")
    add("chosen", nargs="*", metavar="CASE", help="the cases with one of these in their name")
    add("--gpu", nargs="+", choices=["none", "gl", "cl"], default=["none", "gl", "cl"])
    add("--seconds", type=float, default=0.6, help="about how long to take for each figure")
    programs = Path(__file__).resolve().parent.parent / "bazel-bin/benchmarks"
    add("--programs", type=Path, default=programs, metavar="FOLDER")
    add("--frames", type=Path, metavar="FOLDER", help="keep the frames there, and reuse them")
    options = parser.parse_args()
    if unknown := [word for word in options.chosen if not any(word in name for name in CASES)]:
        parser.error(f"no case has {', '.join(unknown)} in its name")
    return options


def main() -> None:
    options = parse_options()
    names = [name for name in CASES if any(word in name for word in options.chosen or [""])]
    failures = []
    with tempfile.TemporaryDirectory() as scratch:
        options.frames = options.frames or Path(scratch)
        options.frames.mkdir(parents=True, exist_ok=True)
        for name, row in timed_rows(names, options):
            headings, cells = zip(*columns_of(row), strict=True)
            if name == names[0]:
                print(f"{'Median ms, and ratios':26}", *(f"{text:>8}" for text in headings))
            print(f"{name:26}", *(f"{text:>8}" for text in cells), flush=True)
            failures += [(name, *side, r.failure) for side, r in row.items() if r.failure]
    print("Each ratio is to the MediaPipe (MP) on its left. A star marks one above its target.")
    for name, _, gpu, failure in failures:
        print(f"{name}, on {'the CPU' if gpu == 'none' else gpu}: {failure}")
    sys.exit(any(framework == "Weft" for _, framework, _, _ in failures))


if __name__ == "__main__":
    main()
