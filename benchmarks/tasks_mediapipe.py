"""Answers tasks_workers.py with MediaPipe's tasks, as time_task does with Weft's."""

import importlib
import json
import os
import sys
import time
from typing import Any
from unittest import mock

import numpy as np
from tasks_workers import Frame, Results, Task

# The wheel imports these for its drawing and its older API. Its tasks need only NumPy and protobuf.
for unused in "attr", "cv2", "matplotlib", "matplotlib.pyplot":
    sys.modules[unused] = mock.MagicMock()
mp: Any = importlib.import_module("mediapipe")
vision: Any = importlib.import_module("mediapipe.tasks.python.vision")
processing: Any = importlib.import_module(f"{vision.__name__}.core.image_processing_options")
rect: Any = importlib.import_module("mediapipe.tasks.python.components.containers.rect")
landmark_pb2: Any = importlib.import_module("mediapipe.framework.formats.landmark_pb2")
class_pb2: Any = importlib.import_module("mediapipe.framework.formats.classification_pb2")

VERBS = {
    "gesture_recognizer": "recognize",
    "image_classifier": "classify",
    "image_embedder": "embed",
    "image_segmenter": "segment",
}

# Weft's streams, where their names differ from the fields of MediaPipe's results.
STREAMS = {
    "classifications": "classes",
    "face_blendshapes": "blendshapes",
    "facial_transformation_matrixes": "matrices",
    "segmentation_mask": "mask",
    "segmentation_masks": "masks",
}
TRACKER_STREAMS = {
    f"{subject}_{stream}": stream
    for subject in ("face", "hand", "pose")
    for stream in ("landmarks", "world_landmarks")
}


def with_empty_parts(packets: dict[str, Any]) -> dict[str, Any]:
    if packets["pose_landmarks"].is_empty():
        return packets
    for name in [name for name, packet in packets.items() if packet.is_empty()]:
        if "blendshapes" in name:
            message = class_pb2.ClassificationList()
        elif "world" in name:
            message = landmark_pb2.LandmarkList()
        else:
            message = landmark_pb2.NormalizedLandmarkList()
        packets[name] = mp.packet_creator.create_proto(message)
    return packets


def mend_holistic(task: Any) -> None:
    """Its Python wrapper aborts on a person who lacks a hand, and drops one who lacks a face."""
    for name in "_process_image_data", "_process_video_data":
        process = getattr(task, name)
        setattr(task, name, lambda inputs, process=process: with_empty_parts(process(inputs)))


def class_of(category: Any) -> dict[str, Any]:
    return {"label": category.category_name or "", "score": category.score}


def detection_of(found: Any, frame: Frame) -> dict[str, Any]:
    box = found.bounding_box
    return {
        "label": [category.category_name or "" for category in found.categories],
        "score": [category.score for category in found.categories],
        "location_data": {
            "relative_bounding_box": {
                "xmin": box.origin_x / frame.width,
                "ymin": box.origin_y / frame.height,
                "width": box.width / frame.width,
                "height": box.height / frame.height,
            },
            "relative_keypoints": [{"x": p.x, "y": p.y} for p in found.keypoints or []],
        },
    }


def mask_of(mask: Any, file: str) -> dict[str, Any]:
    pixels = mask.numpy_view()
    if file:
        pixels.tofile(file)
    height, width = pixels.shape[:2]
    middle = float(pixels[height // 2, width // 2].flat[0])
    return {"type": str(pixels.dtype), "shape": pixels.shape, "middle": middle, "file": file}


def item_of(stream: str, item: Any, frame: Frame, mask_file: str) -> Any:
    if isinstance(item, mp.Image):
        return mask_of(item, mask_file)
    if stream.endswith("landmarks"):
        fields = "x", "y", "z", "visibility", "presence"
        return {"landmark": [{name: getattr(point, name) for name in fields} for point in item]}
    if stream == "detections":
        return detection_of(item, frame)
    if stream == "matrices":
        return item.ravel().tolist()
    if stream == "embeddings":
        values = item.embedding  # Quantised values are signed, but come as uint8.
        return (values.view(np.int8) if values.dtype == np.uint8 else values).tolist()
    return {"classification": list(map(class_of, getattr(item, "categories", item)))}


class OpenTask:
    def __init__(self, request: Task) -> None:
        name = request.task.title().replace("_", "")
        delegate = mp.tasks.BaseOptions.Delegate["CPU" if request.gpu == "none" else "GPU"]
        options = getattr(vision, f"{name}Options")(
            base_options=mp.tasks.BaseOptions(request.model, delegate=delegate),
            running_mode=vision.RunningMode["VIDEO" if request.is_video else "IMAGE"],
            **request.options,
        )
        self.task = getattr(vision, name).create_from_options(options)
        self.is_video, self.is_holistic = request.is_video, name == "HolisticLandmarker"
        verb = VERBS.get(request.task, "detect")
        self.call = getattr(self.task, f"{verb}_for_video" if self.is_video else verb)
        if self.is_holistic:
            mend_holistic(self.task)

    def lists_in(self, result: Any) -> Results:
        names = STREAMS if self.is_holistic else STREAMS | TRACKER_STREAMS
        return {
            names.get(name, name): (
                [value] if value and (self.is_holistic or not isinstance(value, list)) else value
            )
            or []
            for name, value in vars(result).items()
            if name != "timestamp_ms"
        }

    def run(self, frame: Frame) -> dict[str, Any]:
        pixels = np.fromfile(frame.file, np.uint8).reshape(frame.height, frame.width, 3)
        arguments = [mp.Image(mp.ImageFormat.SRGB, pixels)]
        if self.is_video:
            arguments.append(frame.timestamp_ms)
        if frame.rotation or frame.region:
            region = rect.Rect(*frame.region) if frame.region else None
            arguments.append(processing.ImageProcessingOptions(region, frame.rotation))

        start = time.perf_counter()
        lists = self.lists_in(self.call(*arguments))
        for stream in filter(lambda name: "mask" in name, lists):
            for mask in lists[stream]:
                mask.numpy_view()
        ms = 1e3 * (time.perf_counter() - start)

        results = {
            stream: [
                item_of(stream, item, frame, frame.mask_stem and f"{frame.mask_stem}{stream}{i}")
                for i, item in enumerate(items)
            ]
            for stream, items in lists.items()
        }
        return {"ms": ms, "results": results}


def main() -> None:
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # For whatever MediaPipe prints.
    task: Any = None
    for request in map(json.loads, sys.stdin):
        try:
            if "task" in request:
                if task:
                    task.task.close()
                task = None
                task, answer = OpenTask(Task(**request)), {}
            else:
                answer = task.run(Frame(**request))
        except (RuntimeError, ValueError) as error:
            task, answer = None, {"error": " ".join(str(error).split())[-300:]}
        print(json.dumps(answer), file=answers, flush=True)


if __name__ == "__main__":
    main()
