"""Holds Weft's results to the real MediaPipe's on the CPU, on every back end.

Run it by `./dev mediapipe parity FOLDER [CASE...] [--models-on gl|cl]`, where FOLDER has
MediaPipe's graph files. Without that flag, models run on the CPU whatever back end does the rest.
"""

import argparse
import io
import math
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from real_mediapipe import FACES, HANDS, HOLISTIC, MESH, POSE, SELFIE, Module, results_of
from scenes import (
    Pixels,
    beside_its_mirror_image,
    clip_of,
    drawn_hand,
    drawn_person,
    drawn_person_with_hands,
    photo,
    pillow,
    portrait,
)
from weft_runs import Weft

SAMPLES = [
    "face_detection/face_detection_desktop_live",
    "face_detection/face_detection_mobile_gpu",
    "selfie_segmentation/selfie_segmentation_cpu",
    "selfie_segmentation/selfie_segmentation_gpu",
    "edge_detection/edge_detection_mobile_gpu",
    "face_mesh/face_mesh_desktop_live",
    "face_mesh/face_mesh_desktop_live_gpu",
    "hand_tracking/hand_tracking_desktop_live",
    "hand_tracking/hand_tracking_desktop_live_gpu",
    "pose_tracking/pose_tracking_cpu",
    "pose_tracking/pose_tracking_gpu",
    "holistic_tracking/holistic_tracking_cpu",
    "holistic_tracking/holistic_tracking_gpu",
    "iris_tracking/iris_tracking_cpu",
    "iris_tracking/iris_tracking_gpu",
    "hair_segmentation/hair_segmentation_desktop_live",
    "hair_segmentation/hair_segmentation_mobile_gpu",
    "object_detection/object_detection_desktop_live",
    "object_detection/object_detection_mobile_cpu",
    "object_detection/object_detection_mobile_gpu",
]
# By the samples' folder. MediaPipe's wheel lacks these, so they must be under --resource-root.
OTHER_MODELS = {
    "hair_segmentation": "mediapipe/models/hair_segmentation.tflite",
    "object_detection": "mediapipe/models/ssdlite_object_detection.tflite",
}


def people() -> list[Pixels]:
    astronaut = photo("astronaut")
    made = [
        astronaut,
        portrait(),
        astronaut.rotate(20, pillow.BICUBIC).crop((60, 0, 397, 451)),
        astronaut.resize((1999, 2203), pillow.BICUBIC),
        astronaut.resize((97, 131), pillow.BOX, box=(100, 0, 360, 351)),
        np.array(astronaut)[100:, :260] // 3,  # Dark, and with the face cut off.
        beside_its_mirror_image(astronaut.crop((110, 20, 340, 260))),
        photo("chelsea"),
        photo("coffee"),
    ]
    return [np.ascontiguousarray(picture) for picture in made]


def hands() -> list[Pixels]:
    made = [
        drawn_hand(),
        drawn_hand(1301).rotate(130, pillow.BICUBIC).crop((0, 150, 1301, 1100)),
        drawn_hand(120),
        beside_its_mirror_image(drawn_hand()),
        photo("coffee"),
    ]
    return [np.array(picture) for picture in made]


def worn(frame: Pixels) -> Pixels:
    file = io.BytesIO()
    pillow.fromarray(frame).reduce(3).save(file, "JPEG", quality=20)
    return np.array(pillow.open(file))


# Each of these takes one stream's results from the two frameworks, and gives their distance.


def paired(ours: list[Any], theirs: list[Any]) -> list[tuple[Any, Any]] | None:
    """The messages of all frames, or None if some frame has more of them in one than the other."""
    if list(map(len, ours)) != list(map(len, theirs)):
        return None
    return [pair for a, b in zip(ours, theirs, strict=True) for pair in zip(a, b, strict=True)]


def message_distance(
    measure: Callable[[Any, Any], float], over: Callable[[Any], Any], ours: Any, theirs: Any
) -> float:
    pairs = paired(ours, theirs)
    return float(over([measure(a, b) for a, b in pairs])) if pairs else math.inf


def between_faces(*both: Any) -> float:
    def numbers_of(face: Any) -> list[float]:
        location = face["location_data"]
        points = [point[axis] for point in location["relative_keypoints"] for axis in "xy"]
        box = [
            location["relative_bounding_box"][side] for side in ("xmin", "ymin", "width", "height")
        ]
        return [*box, *points, *face["score"]]

    return float(np.abs(np.subtract(*map(numbers_of, both))).max())


def between_landmarks(*both: Any, fields: tuple[str, ...] = ("x", "y")) -> float:
    ours, theirs = ([[p[name] for name in fields] for p in one["landmark"]] for one in both)
    return float(np.abs(np.subtract(ours, theirs)).mean())


def between_classes(*both: Any) -> float:
    ours, theirs = (one["classification"][0] for one in both)
    return abs(ours["score"] - theirs["score"]) if ours["label"] == theirs["label"] else math.inf


def mask_distance(ours: list[Any], theirs: list[Any]) -> float:
    theirs = [mask for mask in theirs if len(mask) > 0]
    if len(ours) != len(theirs):
        return math.inf
    return float(max(np.abs(a - b).mean() for a, b in zip(ours, theirs, strict=True)))


@dataclass
class Check:
    name: str
    stream: str
    distance: Callable[[Any, Any], float]
    tolerance: float


def landmark_checks(module: Module, tolerance: float, over: Callable[[Any], Any]) -> list[Check]:
    def of(*fields: str) -> Callable[[Any, Any], float]:
        return partial(message_distance, partial(between_landmarks, fields=fields), over)

    checks = [
        Check("x and y", "out", of("x", "y"), tolerance),
        Check("z", "out", of("z"), 5 * tolerance),
        Check("metres", "world_landmarks", of("x", "y", "z"), 2 * tolerance),
        Check("handedness", "handedness", partial(message_distance, between_classes, over), 0.02),
        Check("mask", "segmentation_mask", mask_distance, 0.02),
    ]
    if module.subgraph == POSE.subgraph:
        checks.append(Check("scores", "out", of("visibility", "presence"), 0.01))
    return [check for check in checks if check.stream in module.streams()]


def cases() -> Iterator[tuple[str, Module, list[Pixels], list[Check]]]:
    """Pictures are judged by the worst of them, and a clip by the mean over its frames."""
    face = partial(message_distance, between_faces, max)
    yield "faces", FACES, people(), [Check("boxes", "out", face, 0.003)]
    yield "selfie", SELFIE, people(), [Check("mask", "out", mask_distance, 0.003)]
    person, two_hands = photo("astronaut"), beside_its_mirror_image(drawn_hand())
    for name, module, tolerance, pictures, subject in [
        ("mesh", MESH.with_side_packets(NUM_FACES=2), 0.0005, people(), person),
        ("plain mesh", MESH.with_side_packets(WITH_ATTENTION=False), 0.0005, people(), person),
        ("hands", HANDS, 0.002, hands(), two_hands),
        ("lite hands", HANDS.with_side_packets(MODEL_COMPLEXITY=0), 0.002, hands(), drawn_hand()),
        ("pose", POSE, 0.004, people(), person),
    ]:
        still = module.with_side_packets(USE_PREV_LANDMARKS=False)
        if module is POSE:
            still = still.with_side_packets(SMOOTH_LANDMARKS=False, SMOOTH_SEGMENTATION=False)
        yield f"{name}, pictures", still, pictures, landmark_checks(module, tolerance, max)
        yield f"{name}, clip", module, clip_of(subject), landmark_checks(module, tolerance, np.mean)
    yield "pose, whole body", POSE, clip_of(drawn_person()), landmark_checks(POSE, 0.004, np.mean)
    parts = zip(HOLISTIC.outputs, HOLISTIC.streams(), [0.004, 0.0005, 0.002, 0.002], strict=True)
    on_average = partial(message_distance, between_landmarks, np.mean)
    checks = [Check(tag.lower(), stream, on_average, most) for tag, stream, most in parts]
    yield "holistic, clip", HOLISTIC, clip_of(drawn_person_with_hands(), 24), checks


def agrees(
    weft: Weft, module: Module, frames: list[Pixels], checks: list[Check], back_ends: list[str]
) -> bool:
    theirs = results_of(module, frames)
    print(f"MediaPipe has results for {sum(len(r) > 0 for r in theirs['out'])} of {len(frames)}")
    is_near = True
    for gpu in back_ends:
        ours = weft.results_of(module, gpu)
        found = [(c, c.distance(ours[c.stream], theirs[c.stream])) for c in checks]
        notes = [f"{c.name} {d:.6f}{'' if d <= c.tolerance else ' TOO FAR'}" for c, d in found]
        print(f"  --gpu {gpu:4}", ", ".join(notes), flush=True)
        is_near &= all(distance <= check.tolerance for check, distance in found)
    return is_near


def ready_graph_agrees(
    command: str, gpu: str, name: str, module: Module, subject: Any, tolerance: float
) -> bool:
    """On a clip that is small and blocky, where tracks part soonest, and that changes its shape."""
    frames = [
        worn(frame[:, :480] if i % 40 > 30 else frame) for i, frame in enumerate(clip_of(subject))
    ]
    graph = Path(__file__).parent.parent / f"graphs/{name}.pbtxt"
    weft = Weft(command, graph.parent, frames, gpu_models=gpu != "none")
    # A ready graph starts afresh when the size changes, so MediaPipe is started afresh there too.
    shots = [results_of(module, list(shot)) for _, shot in groupby(frames, np.shape)]
    theirs = {stream: [r for shot in shots for r in shot[stream]] for stream in module.streams()}
    ours = weft.messages_from(graph, gpu, "landmarks")
    distance = message_distance(between_landmarks, np.mean, ours, theirs["out"])
    print(f"graphs/{name}: x and y {distance:.6f}")
    if "handedness" not in theirs:
        return distance <= tolerance
    # MediaPipe takes every picture to be mirrored.
    sides = weft.messages_from(graph, gpu, "handedness", "--side=mirrored=true")
    side_distance = message_distance(between_classes, np.mean, sides, theirs["handedness"])
    print(f"graphs/{name}: handedness {side_distance:.6f}")
    return distance <= tolerance and side_distance <= 0.02


def ready_graphs_agree(command: str, gpu: str) -> bool:
    agree = partial(ready_graph_agrees, command, gpu)
    unmasked = POSE.with_side_packets(ENABLE_SEGMENTATION=False)  # Its smoothing needs one size.
    return (
        agree("face_mesh", MESH, photo("astronaut"), 0.0005)
        & agree("hand_tracking", HANDS, drawn_hand(), 0.002)
        & agree("pose_tracking", unmasked, photo("astronaut"), 0.004)
        & agree("pose_tracking", unmasked, drawn_person(), 0.004)
    )


def samples_run(weft: Weft, back_ends: list[str], resources: Path) -> bool:
    passes = True
    for sample in SAMPLES:
        model = OTHER_MODELS.get(sample.split("/")[0])
        if model and not (resources / model).exists():
            weft.check(sample)
            print(f"{sample}: valid, but not run, for lack of {resources / model}")
            continue
        flags = [f"--resource-root={resources}"]
        flags += ["--side=focal_length_pixel=600"] if sample.endswith("iris_tracking_gpu") else []
        counts = [
            weft.frames_from(sample, gpu, *flags)
            for gpu in back_ends
            if "gpu" in sample or gpu == "none"
        ]
        if counts:
            print(f"{sample}: {counts} of {weft.count} frames", flush=True)
            passes &= set(counts) == {weft.count}
    return passes


def main(
    command: str, graphs: Path, chosen: list[str], models_on: str | None, resource_root: Path
) -> bool:
    back_ends = [models_on] if models_on else ["none", "gl", "cl"]
    weft_for = partial(Weft, command, graphs, gpu_models=models_on is not None)
    verdicts = []
    for name, module, frames, checks in cases():
        if not chosen or name.split(",")[0] in chosen:
            print(name, end=": ")
            verdicts.append(agrees(weft_for(frames), module, frames, checks, back_ends))
    if not chosen or "ready" in chosen:
        verdicts.append(ready_graphs_agree(command, back_ends[0]))
    if not chosen or "samples" in chosen:
        frames = clip_of(photo("astronaut"), 6) + clip_of(drawn_hand(), 6)
        verdicts.append(samples_run(weft_for(frames), back_ends, resource_root))
    if not verdicts:
        sys.exit(f"there is no case {', '.join(chosen)}")
    return all(verdicts)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", help="the weft command")
    parser.add_argument("graphs", type=Path, metavar="FOLDER")
    parser.add_argument("chosen", nargs="*", metavar="CASE", help="such as hands, ready or samples")
    parser.add_argument("--models-on", choices=["gl", "cl"])
    parser.add_argument("--resource-root", type=Path, default=Path(), help="more samples' models")
    if not main(**vars(parser.parse_intermixed_args())):
        sys.exit("Weft and MediaPipe disagree")
