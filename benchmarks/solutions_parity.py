"""Holds weft.mediapipe.solutions to the real MediaPipe 0.10.21's, by the same calls on both.

Run it by `./dev mediapipe solutions [CASE...]`. It prints the worst difference of any one number in
each case, and its exit status is 1 if one is past its limit.
"""

import argparse
import importlib
import math
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from enum import Enum
from functools import cache
from typing import Any

import numpy as np
import scenes
from scenes import Pixels, beside_its_mirror_image, clip_of, photo

OURS: Any = importlib.import_module("weft.mediapipe.solutions")
THEIRS: Any = importlib.import_module("mediapipe").solutions
as_dict = importlib.import_module("google.protobuf.json_format").MessageToDict

LIMITS = {
    "x and y": 0.0005,  # In fractions of the picture.
    "z": 0.001,
    "metres": 0.0005,
    "scores": 0.001,  # Also visibility.
    "masks": 0.0005,  # The mean difference, in the worst mask.
    "shape": 0,  # Infinite if the two differ in what they found, in its labels or in its fields.
    "drawing": 0.05,  # The fraction of the drawn pixels that differ.
}
CLASSES = {
    "hands": "Hands",
    "face_mesh": "FaceMesh",
    "pose": "Pose",
    "holistic": "Holistic",
    "face_detection": "FaceDetection",
    "selfie_segmentation": "SelfieSegmentation",
}


@cache
def pictures(name: str) -> list[Pixels]:
    hand, astronaut = scenes.drawn_hand(), photo("astronaut")
    makers: dict[str, Callable[[], list[Any]]] = {
        "hands": lambda: [hand, beside_its_mirror_image(hand), photo("coffee"), hand.rotate(130)],
        "people": lambda: [
            astronaut,
            scenes.portrait(),
            photo("coffee"),
            beside_its_mirror_image(astronaut.crop((110, 20, 340, 260))),
        ],
        "bodies": lambda: [whole_person(), whole_person().rotate(4), photo("coffee"), astronaut],
        "hand clip": lambda: with_a_cut(clip_of(beside_its_mirror_image(hand), 12)),
        "face clip": lambda: with_a_cut(clip_of(astronaut, 12)),
        "body clip": lambda: with_a_cut(clip_of(whole_person(), 12)),
    }
    return [np.array(picture) for picture in makers[name]()]


whole_person = cache(scenes.drawn_person_with_hands)


def with_a_cut(clip: list[Pixels]) -> list[Pixels]:
    """The clip, in which the subject leaves and returns, and then a cut to a brighter scene."""
    return clip + [np.where(f == scenes.BACKDROP, 230, f).astype(np.uint8) for f in clip[-3:]]


STILL = {"static_image_mode": True}
MASK = {"enable_segmentation": True}
CASES: list[tuple[str, str, dict[str, Any]]] = [
    ("hands", "hands", STILL),
    ("hands", "hands", STILL | {"min_detection_confidence": 0.93, "max_num_hands": 1}),
    ("hands", "hand clip", {}),
    ("hands", "hand clip", {"model_complexity": 0, "min_tracking_confidence": 0.9}),
    ("face_mesh", "people", STILL | {"max_num_faces": 2}),
    ("face_mesh", "people", STILL | {"refine_landmarks": True, "min_detection_confidence": 0.9}),
    ("face_mesh", "face clip", {}),
    ("face_mesh", "face clip", {"refine_landmarks": True, "max_num_faces": 2}),
    ("pose", "people", STILL | MASK),
    ("pose", "body clip", MASK),
    ("pose", "face clip", MASK | {"smooth_landmarks": False}),
    ("holistic", "bodies", STILL | {"refine_face_landmarks": True}),
    ("holistic", "body clip", MASK),
    ("face_detection", "people", {}),  # MediaPipe ignores this class's min_detection_confidence.
    ("face_detection", "body clip", {"model_selection": 1}),
    ("selfie_segmentation", "people", {}),
    ("selfie_segmentation", "people", {"model_selection": 1}),
]


def kind_of(path: str) -> str:
    if path.endswith(("score", "visibility")):
        return "scores"
    return "metres" if "world" in path else "z" if path.endswith(".z") else "x and y"


def differences(ours: Any, theirs: Any, path: str) -> Iterator[tuple[str, float]]:
    if hasattr(theirs, "DESCRIPTOR") and ours is not None:
        ours, theirs = as_dict(ours), as_dict(theirs)
    if type(ours) is not type(theirs):
        yield "shape", math.inf
    elif isinstance(ours, dict) and ours.keys() == theirs.keys():
        for key in ours:
            yield from differences(ours[key], theirs[key], f"{path}.{key}")
    elif isinstance(ours, list) and len(ours) == len(theirs):
        for a, b in zip(ours, theirs, strict=True):
            yield from differences(a, b, path)
    elif isinstance(ours, np.ndarray):
        is_alike = (ours.shape, ours.dtype) == (theirs.shape, theirs.dtype)
        yield ("masks", float(np.abs(ours - theirs).mean())) if is_alike else ("shape", math.inf)
    elif isinstance(ours, float):
        yield kind_of(path), abs(ours - theirs)
    elif ours != theirs:
        yield "shape", math.inf


def results_of(solutions: Any, module: str, frames: list[Pixels], **arguments: Any) -> list[Any]:
    with getattr(getattr(solutions, module), CLASSES[module])(**arguments) as solution:
        results = [solution.process(frame) for frame in frames]
    return [{name: getattr(r, name) for name in getattr(r, "_fields", vars(r))} for r in results]


def report(name: str, found: Iterator[tuple[str, float]]) -> bool:
    worst: dict[str, float] = defaultdict(float)
    for kind, difference in found:
        worst[kind] = max(worst[kind], difference if math.isfinite(difference) else math.inf)
    notes = [f"{k} {d:.6f}{'' if d <= LIMITS[k] else ' TOO FAR'}" for k, d in worst.items()]
    print(f"{name}\n    {', '.join(notes) or 'NOTHING FOUND'}", flush=True)
    return bool(worst) and all(difference <= LIMITS[kind] for kind, difference in worst.items())


def results_agree(module: str, scene: str, arguments: dict[str, Any]) -> bool:
    ours, theirs = (results_of(s, module, pictures(scene), **arguments) for s in (OURS, THEIRS))
    return report(f"{CLASSES[module]} on {scene} {arguments}", differences(ours, theirs, ""))


def constants_of(solutions: Any) -> dict[str, Any]:
    def plain(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: plain(item) for key, item in value.items()}
        if isinstance(value, type) and issubclass(value, Enum):
            return {member.name: member.value for member in value}
        return vars(value) if hasattr(value, "circle_radius") else value

    constants = {"contours 1": solutions.drawing_styles.get_default_face_mesh_contours_style(1)}
    for module in OURS.__all__:
        for name, value in vars(getattr(THEIRS, module)).items():
            if name.startswith("get_default"):
                constants[name] = getattr(solutions.drawing_styles, name)()
            elif name.isupper() and name[0] != "_" or name.endswith(("Landmark", "KeyPoint")):
                value = getattr(getattr(solutions, module), name)
                constants[f"{module}.{name}"] = set(value) if "CONNECTIONS" in name else value
    return {name: plain(value) for name, value in constants.items()}


def constants_agree() -> bool:
    ours, theirs = constants_of(OURS), constants_of(THEIRS)
    wrong = [name for name in theirs if ours[name] != theirs[name]]
    print(f"{len(theirs)} constants and styles\n    {', '.join(wrong) or 'none'} differ")
    return not wrong


def drawings(mp: Any, parts: dict[str, Any], face: Any) -> dict[str, Pixels]:
    styles, spec = mp.drawing_styles, mp.drawing_utils.DrawingSpec
    hand = parts["left_hand_landmarks"], mp.hands.HAND_CONNECTIONS
    pose, mesh = (parts["pose_landmarks"], mp.pose.POSE_CONNECTIONS), parts["face_landmarks"]
    hand_styles = (
        styles.get_default_hand_landmarks_style(),
        styles.get_default_hand_connections_style(),
    )
    calls = {
        "hand": hand,
        "styled hand": (*hand, *hand_styles),
        "pose": (*pose, styles.get_default_pose_landmarks_style()),
        "bold pose": (*pose, spec((245, 117, 66), 4, 8), spec((245, 66, 230), 9)),
        "dots": (mesh, None, spec(thickness=1, circle_radius=1)),
        "tessellation": (mesh, mp.face_mesh.FACEMESH_TESSELATION, None, spec(thickness=1)),
    }
    drawn = {name: np.zeros((1500, 1700, 3), np.uint8) for name in [*calls, "detection"]}
    for name, arguments in calls.items():
        mp.drawing_utils.draw_landmarks(drawn[name], *arguments)
    mp.drawing_utils.draw_detection(drawn["detection"], face)
    return drawn


def drawings_agree() -> bool:
    """Both draw MediaPipe's results, so only the drawing can differ."""
    (parts,) = results_of(THEIRS, "holistic", pictures("bodies")[:1])
    (faces,) = results_of(THEIRS, "face_detection", pictures("people")[:1])
    ours, theirs = (drawings(mp, parts, faces["detections"][0]) for mp in (OURS, THEIRS))
    verdicts = []
    for name, picture in theirs.items():
        fraction = (ours[name] != picture).any(axis=2).sum() / picture.any(axis=2).sum()
        verdicts.append(report(f"drawing of the {name}", iter([("drawing", fraction)])))
    return all(verdicts)


def main(chosen: list[str]) -> bool:
    verdicts = [results_agree(*case) for case in CASES if case[0] in chosen]
    if "drawing" in chosen:
        verdicts += [constants_agree(), drawings_agree()]
    return all(verdicts)


if __name__ == "__main__":
    names = [*CLASSES, "drawing"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chosen", nargs="*", metavar="CASE", help=", ".join(names))
    chosen = parser.parse_args().chosen or names
    if unknown := set(chosen) - set(names):
        parser.error(f"there is no case {', '.join(unknown)}")
    if not main(chosen):
        sys.exit("Weft and MediaPipe disagree")
