"""Holds Weft's ten tasks to the real MediaPipe's, which run on the CPU.

Run it by `./dev mediapipe tasks FOLDER [CASE...]`, where FOLDER has the tasks' files. It prints the
worst figure of each case, and its exit status is 1 if one is past its limit.
"""

import argparse
import math
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import scenes
from scenes import beside_its_mirror_image, photo, pillow
from tasks_workers import Frame, Results, Task, Worker, WorkerError

LIMITS = {
    "landmarks": 0.002,  # In fractions of the picture: the worst x, y or z of any point.
    "metres": 0.002,
    "boxes": 0.002,  # Beyond the pixel that MediaPipe rounds away.
    "scores": 0.02,  # Also blendshapes, visibility and presence.
    "turn": 0.002,  # The worst element of a face matrix's rotation.
    "shift": 0.002,  # Its translation, as a fraction of the face's distance.
    "masks": 0.005,  # The mean difference, in the worst mask.
    "categories": 0.005,  # The share of a category mask's pixels that differ.
    "1 - cosine": 0.001,
    "upright": 0.02,  # See between_upright.
    "length": 0.02,  # The difference in an embedding's length, as a fraction.
}

# MediaPipe's holistic task takes no rotation. Its pose task does, but its landmarks are then up to
# 0.7 of the picture from those that it gives upright. So both are given the upright picture.
NEED_UPRIGHT = ("holistic_landmarker", "pose_landmarker")


@dataclass(frozen=True)
class Shot:
    name: str
    picture: Any  # Pillow's, or its pixels.
    rotation: int = 0
    region: Sequence[float] | None = None


@dataclass(frozen=True)
class Case:
    task: str
    variant: str
    model: str
    shots: Callable[[], list[Shot]]
    options: dict[str, bool | int | float] = field(default_factory=dict)
    is_video: bool = False
    subjects: int = 1  # MediaPipe must find this many in some shot, or the case shows nothing.


# --- The figures. Each function takes an item of Weft's, and the same of MediaPipe's.

Figures = Iterator[tuple[str, float]]


class MismatchError(Exception):
    """The two found different subjects or labels."""


def largest(ours: Any, theirs: Any) -> float:
    if np.shape(ours) != np.shape(theirs):
        raise MismatchError(f"the shape is {np.shape(ours)}, and MediaPipe's {np.shape(theirs)}")
    return float(np.abs(np.subtract(ours, theirs)).max(initial=0))


def table(items: list[Any], *fields: str) -> list[list[float]]:
    return [[float(item.get(name) or 0) for name in fields] for item in items]


def between_landmarks(*both: Any, figure: str) -> Figures:
    yield figure, largest(*(table(each["landmark"], "x", "y", "z") for each in both))
    yield "scores", largest(*(table(each["landmark"], "visibility", "presence") for each in both))


def between_upright(ours: Any, theirs: Any, turns: int) -> Figures:
    """Weft's landmarks in a turned picture, and MediaPipe's in the upright one.

    The models' inputs then differ by up to a pixel, so the limit is wider.
    """
    x, y = np.transpose(table(ours["landmark"], "x", "y"))
    for _ in range(turns):
        x, y = 1 - y, x
    yield "upright", largest(np.transpose([x, y]), table(theirs["landmark"], "x", "y"))


def between_classes(*both: Any) -> Figures:
    """Classes whose scores are all but equal may come in either order."""
    ours, theirs = (each.get("classification", []) for each in both)
    by_label = [sorted(each, key=lambda c: (c["label"], c["score"])) for each in (ours, theirs)]
    labels, their_labels = ([c["label"] for c in each] for each in by_label)
    if labels != their_labels:
        raise MismatchError(f"the labels are {labels[:5]}, and MediaPipe's {their_labels[:5]}")
    yield "scores", largest(*(table(each, "score") for each in by_label))
    yield "scores", largest(table(ours, "score"), table(theirs, "score"))


def between_detections(*both: Any, frame: Frame) -> Figures:
    labels, their_labels = (each.get("label") or [""] for each in both)
    if their_labels != [""] and labels != their_labels:
        raise MismatchError(f"a label is {labels}, and MediaPipe's {their_labels}")
    yield "scores", largest(*(each["score"] for each in both))
    places = [each["location_data"] for each in both]
    for sides, pixels in (("xmin", "width"), frame.width), (("ymin", "height"), frame.height):
        boxes = (table([place["relative_bounding_box"]], *sides) for place in places)
        yield "boxes", max(largest(*boxes) - 1 / pixels, 0)
    points = [table(place.get("relative_keypoints", []), "x", "y") for place in places]
    if any(points):
        yield "landmarks", largest(*points)


def between_matrices(*both: Any) -> Figures:
    ours, theirs = np.reshape(both, (2, 4, 4))
    yield "turn", largest(ours[:, :3], theirs[:, :3])
    yield "shift", largest(ours[:, 3], theirs[:, 3]) / float(np.linalg.norm(theirs[:3, 3]))


def between_embeddings(ours: Any, theirs: Any) -> Figures:
    largest(ours, theirs)
    length, their_length = np.linalg.norm([ours, theirs], axis=1)
    yield "1 - cosine", 1 - np.dot(ours, theirs) / (length * their_length)
    yield "length", abs(length / their_length - 1)


def between_masks(*both: Any, turns: int) -> Figures:
    ours, theirs = (np.fromfile(m["file"], m["type"]).reshape(m["shape"]) for m in both)
    theirs = np.rot90(theirs, turns)
    if ours.shape != theirs.shape or ours.dtype != theirs.dtype:
        forms = [f"{mask.dtype} {mask.shape}" for mask in (ours, theirs)]
        raise MismatchError(f"a mask is {forms[0]}, and MediaPipe's {forms[1]}")
    if ours.dtype == np.uint8:
        yield "categories", float(np.mean(ours != theirs))
    else:
        yield "masks", float(np.abs(ours - theirs).mean())


def measure_for(task: str, stream: str, frame: Frame) -> Callable[[Any, Any], Figures]:
    if frame.rotation and task in NEED_UPRIGHT:
        is_in_picture = stream.endswith("landmarks") and "world" not in stream
        turns = frame.rotation // 90
        return partial(between_upright, turns=turns) if is_in_picture else lambda *_: iter(())
    if stream.endswith("landmarks"):
        return partial(between_landmarks, figure="metres" if "world" in stream else "landmarks")
    if "mask" in stream:
        # MediaPipe's segmenter leaves its masks turned, and Weft's turns them back.
        turns = frame.rotation // 90 if task == "image_segmenter" else 0
        return partial(between_masks, turns=turns)
    others: dict[str, Callable[[Any, Any], Figures]] = {
        "detections": partial(between_detections, frame=frame),
        "embeddings": between_embeddings,
        "matrices": between_matrices,
    }
    return others.get(stream, between_classes)


def in_their_order(ours: list[Any], theirs: list[Any]) -> list[Any]:
    """Detections with equal scores, as a quantised model gives, may come in either order."""

    def place(found: Any) -> Any:
        box = found["location_data"]["relative_bounding_box"]
        return table([box], "xmin", "ymin", "width", "height")[0] + found["score"]

    left, ordered = list(ours), []
    for other in theirs:
        unlikeness = [
            (each.get("label") != other["label"], largest(place(each), place(other)))
            for each in left
        ]
        ordered.append(left.pop(unlikeness.index(min(unlikeness))))
    return ordered


def figures_of(task: str, frame: Frame, ours: Results, theirs: Results) -> Figures:
    for stream, their_items in theirs.items():
        items = ours.get(stream, [])
        if len(items) != len(their_items):
            raise MismatchError(f"{stream} has {len(items)}, and MediaPipe's {len(their_items)}")
        if stream == "detections":
            yield "scores", largest(*([d["score"] for d in each] for each in (items, their_items)))
            items = in_their_order(items, their_items)
        for pair in zip(items, their_items, strict=True):
            yield from measure_for(task, stream, frame)(*pair)


# --- The cases.


@cache
def scene(name: str) -> Any:
    astronaut = photo("astronaut")
    makers: dict[str, Callable[[], Any]] = {
        "portrait": lambda: pillow.fromarray(scenes.portrait()),
        "tilted": lambda: astronaut.rotate(20, pillow.BICUBIC).crop((60, 0, 397, 451)),
        "tiny": lambda: astronaut.resize((97, 131), pillow.BOX, box=(100, 0, 360, 351)),
        "two faces": lambda: unequal_pair(astronaut.crop((110, 20, 340, 260))),
        "hand": scenes.drawn_hand,
        "tilted hand": lambda: scene("hand").rotate(130, pillow.BICUBIC).crop((0, 60, 512, 430)),
        "two hands": lambda: unequal_pair(scene("hand")),
        "person": lambda: scenes.drawn_person_with_hands().crop((60, 0, 964, 1024)),
        "two people": lambda: unequal_pair(scene("person").crop((150, 0, 750, 1024))),
    }
    return makers[name]() if name in makers else photo(name)


def unequal_pair(picture: Any) -> Any:
    """Mirror images would tie, and could then come in either order."""
    pair = beside_its_mirror_image(picture)
    margin = picture.width // 16
    closer = pair.resize(
        picture.size, box=(picture.width + margin, 0, pair.width - margin, pair.height - 2 * margin)
    )
    pair.paste(closer, (picture.width, 0))
    return pair


def pictures(names: Sequence[str], photos: Sequence[Shot]) -> list[Shot]:
    return [*(Shot(name, scene(name)) for name in names), *photos]


def turned(name: str) -> list[Shot]:
    """Each is upright after its rotation."""
    return [Shot(f"{name} at {90 * n}", np.rot90(scene(name), n), 90 * n) for n in (1, 2, 3)]


def regions() -> list[Shot]:
    region = (0.2, 0.1, 0.7, 0.9)
    cat = scene("chelsea")
    return [Shot("a region", cat, 0, region), Shot("a turned region", np.rot90(cat), 90, region)]


def clip(name: str) -> list[Shot]:
    return [Shot(f"frame {i}", frame) for i, frame in enumerate(scenes.clip_of(scene(name), 24))]


def tracker_cases(
    first: Case, count: str, one: str, two: str, stills: Callable[[], list[Shot]]
) -> Iterator[Case]:
    several = replace(first, options=first.options | {count: 3}, subjects=2)
    yield first
    yield replace(first, variant="turned", shots=partial(turned, one))
    yield replace(several, variant="several", shots=lambda: [Shot(two, scene(two)), *stills()])
    yield replace(first, variant="clip", shots=partial(clip, one), is_video=True)
    yield replace(several, variant="clip of two", shots=partial(clip, two), is_video=True)


def cases(photos: list[Shot]) -> Iterator[Case]:
    people = partial(pictures, ["astronaut", "portrait", "tilted", "tiny", "coffee"], photos)
    faces = partial(pictures, ["astronaut", "portrait", "tilted", "two faces", "coffee"], photos)
    bodies = partial(pictures, ["person", "portrait", "tilted", "coffee"], photos)
    hands = partial(pictures, ["hand", "tilted hand", "coffee"], photos)
    things = partial(pictures, ["chelsea", "coffee", "portrait", "tiny"], photos)

    case = Case("face_detector", "pictures", "face_detector.tflite", faces, subjects=2)
    yield case
    yield replace(case, variant="turned", shots=partial(turned, "two faces"))

    extras = {"output_face_blendshapes": True, "output_facial_transformation_matrixes": True}
    case = Case("face_landmarker", "pictures", "face_landmarker.task", people, dict(extras))
    yield from tracker_cases(case, "num_faces", "portrait", "two faces", photos.copy)

    case = Case("hand_landmarker", "pictures", "hand_landmarker.task", hands)
    yield from tracker_cases(case, "num_hands", "tilted hand", "two hands", photos.copy)
    yield replace(case, variant="lite", model="hand_landmarker_lite.task")

    case = Case("gesture_recognizer", "pictures", "gesture_recognizer.task", hands)
    yield from tracker_cases(case, "num_hands", "tilted hand", "two hands", photos.copy)
    yield replace(case, variant="custom", model="gesture_recognizer_custom.task")

    masks = {"output_segmentation_masks": True}
    case = Case("pose_landmarker", "pictures", "pose_landmarker.task", bodies, dict(masks))
    yield from tracker_cases(case, "num_poses", "person", "two people", photos.copy)
    yield replace(case, variant="lite", model="pose_landmarker_lite.task")

    extras = {"output_face_blendshapes": True, "output_segmentation_mask": True}
    case = Case("holistic_landmarker", "pictures", "holistic_landmarker.task", bodies, dict(extras))
    yield case
    yield replace(case, variant="turned", shots=partial(turned, "person"))
    yield replace(case, variant="clip", shots=partial(clip, "person"), is_video=True)

    case = Case("object_detector", "pictures", "object_detector.tflite", things, subjects=2)
    yield case
    yield replace(case, variant="turned", shots=partial(turned, "coffee"))
    yield replace(case, variant="few", options={"max_results": 2, "score_threshold": 0.4})

    for task in "image_classifier", "image_embedder":
        case = Case(task, "pictures", "image_classifier.tflite", things)
        yield case
        yield replace(case, variant="turned", shots=lambda: turned("chelsea") + regions())
        yield replace(case, variant="quantised", model="image_classifier_quant.tflite")
    yield replace(case, variant="normalised", options={"l2_normalize": True})
    yield replace(case, variant="bytes", options={"l2_normalize": True, "quantize": True})

    # The turned picture is square, as MediaPipe's masks would otherwise be stretched.
    both = {"output_category_mask": True}
    case = Case("image_segmenter", "pictures", "selfie_segmenter.tflite", people, dict(both))
    yield case
    yield replace(case, variant="wide", model="selfie_segmenter_landscape.tflite")
    yield replace(case, variant="classes", model="deeplab_v3.tflite", shots=things, subjects=21)
    yield replace(case, variant="turned", shots=partial(turned, "astronaut"))


# --- Running them.


class Judge:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options, self.scratch = options, scratch
        self.workers = Worker.of_weft(options.programs), Worker.of_mediapipe()
        self.pool = ThreadPoolExecutor(len(self.workers))

    def ask_both(self, ours: Task | Frame, theirs: Task | Frame) -> list[Any]:
        asked = [
            self.pool.submit(w.ask, r) for w, r in zip(self.workers, (ours, theirs), strict=True)
        ]
        for each in asked:
            each.exception()  # Neither is left with a request unanswered.
        return [each.result() for each in asked]

    def frame_of(self, shot: Shot, index: int, name: str) -> Frame:
        pixels, file = np.ascontiguousarray(shot.picture), str(self.scratch / name)
        pixels.tofile(file)
        height, width, _ = pixels.shape
        return Frame(file, width, height, 33 * index, shot.rotation, shot.region, f"{file}.")

    def results_of(self, case: Case) -> Iterator[tuple[Shot, Frame, Results, Results]]:
        task = Task(case.task, str(self.options.folder / case.model), case.options, case.is_video)
        self.ask_both(replace(task, gpu=self.options.gpu), task)
        for i, shot in enumerate(case.shots()):
            if i > 0 and case.task == "holistic_landmarker" and not case.is_video:
                self.workers[1].ask(task)  # MediaPipe's tracks even between still pictures.
            upright = Shot(shot.name, np.rot90(shot.picture, -shot.rotation // 90))
            their_shot = upright if case.task in NEED_UPRIGHT else shot
            frame = self.frame_of(shot, i, "ours")
            ours, theirs = self.ask_both(frame, self.frame_of(their_shot, i, "theirs"))
            yield shot, frame, ours["results"], theirs["results"]

    def misses_of(self, case: Case, worst: dict[str, float]) -> Iterator[str]:
        counts = []
        for shot, frame, ours, theirs in self.results_of(case):
            counts.append(max(map(len, theirs.values())))
            here: dict[str, float] = {}
            try:
                for name, value in figures_of(case.task, frame, ours, theirs):
                    here[name] = max(here.get(name, 0), math.inf if math.isnan(value) else value)
            except MismatchError as error:
                yield f"{shot.name}: {error}"
            worst |= {name: max(value, worst.get(name, 0)) for name, value in here.items()}
            if far := [f"{n} {value:.5f}" for n, value in here.items() if value > LIMITS[n]]:
                yield f"{shot.name}: {', '.join(far)}"
        if max(counts) < case.subjects:
            yield f"MediaPipe never finds {case.subjects}, so the case shows nothing"
        if case.is_video and not (counts[0] and counts[-1] and min(counts) == 0):
            yield "MediaPipe does not see the subject leave and return, so the case shows nothing"

    def agrees(self, case: Case) -> bool:
        worst: dict[str, float] = {}
        try:
            misses = list(self.misses_of(case, worst))
        except WorkerError as error:
            misses = [str(error)]
        figures = ", ".join(f"{name} {worst[name]:.6f}" for name in LIMITS if name in worst)
        print(f"{'MISS' if misses else 'ok':4} {f'{case.task}, {case.variant}':32} {figures}")
        shown = len(misses) if self.options.verbose else 4
        for miss in misses[:shown] + [f"and {len(misses) - shown} more"] * (len(misses) > shown):
            print(f"       {miss}")
        sys.stdout.flush()
        return not misses


def photos_in(folder: Path | None) -> list[Shot]:
    files = sorted(folder.iterdir()) if folder else []
    kinds = pillow.registered_extensions()
    return [Shot(f.name, pillow.open(f).convert("RGB")) for f in files if f.suffix.lower() in kinds]


def main() -> None:
    parser = argparse.ArgumentParser("./dev mediapipe tasks", description=__doc__)
    add = parser.add_argument
    add("folder", type=Path, metavar="FOLDER")
    add("chosen", nargs="*", metavar="CASE", help="such as hand, clip or 'pose_landmarker, clip'")
    add("--photos", type=Path, metavar="FOLDER", help="try the pictures there too")
    add("--gpu", choices=["none", "gl", "cl"], default="none", help="where Weft runs")
    add("--verbose", action="store_true", help="print every miss")
    programs = Path(__file__).resolve().parent.parent / "bazel-bin/benchmarks"
    add("--programs", type=Path, default=programs, metavar="FOLDER")
    options = parser.parse_intermixed_args()
    names = {f"{case.task}, {case.variant}": case for case in cases(photos_in(options.photos))}
    if unknown := [word for word in options.chosen if not any(word in name for name in names)]:
        parser.error(f"no case has {', '.join(unknown)} in its name")
    with tempfile.TemporaryDirectory() as scratch:
        judge = Judge(options, Path(scratch))
        verdicts = [
            judge.agrees(case)
            for name, case in names.items()
            if any(word in name for word in options.chosen or [""])
        ]
        for worker in judge.workers:
            worker.close()
    if not all(verdicts):
        sys.exit(f"Weft and MediaPipe disagree in {verdicts.count(False)} of {len(verdicts)} cases")


if __name__ == "__main__":
    main()
