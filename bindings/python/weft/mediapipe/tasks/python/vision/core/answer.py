"""Reads the results of a weft.Task as MediaPipe's containers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Any, TypeVar

import numpy as np

from weft import Message
from weft.mediapipe._image import Image, share

from ...components.containers import (
    BoundingBox,
    Category,
    Detection,
    Landmark,
    NormalizedKeypoint,
    NormalizedLandmark,
)

Point = TypeVar("Point", Landmark, NormalizedLandmark)


@dataclass
class Answer:
    """What a task gave for one picture. A stream that gave nothing reads as empty, or as None."""

    streams: Mapping[str, Any]
    image: Image
    timestamp_ms: int | None  # It is None in IMAGE mode.
    settings: Mapping[str, Any]  # The task's options that differ from their defaults.
    head_names: Sequence[str]

    def items(self, stream: str) -> list[Any]:
        """The list in a stream."""
        return self.streams.get(stream) or []

    def landmarks(self, stream: str, kind: type[Point]) -> list[list[Point]]:
        """The landmarks of each subject."""
        return [points_of(subject, kind) for subject in self.items(stream)]

    def categories(self, stream: str) -> list[list[Category]]:
        """The classes of each subject."""
        return [categories_of(subject) for subject in self.items(stream)]

    def heads(self, stream: str) -> list[tuple[Any, int, str | None]]:
        """What each of a model's outputs gave, with the output's index and name."""
        items = enumerate(self.items(stream))
        return [(item, index, self.head_names[index] or None) for index, item in items]

    def handedness(self) -> list[list[Category]]:
        """The side of each hand. Scripts read it by either of its names."""
        return [
            [replace(side, display_name=side.category_name) for side in sides]
            for sides in self.categories("handedness")
        ]

    def detections(self) -> list[Detection]:
        """With their boxes in pixels."""
        return [_detection_of(found, self.image) for found in self.items("detections")]

    def mask(self, stream: str) -> Image | None:
        """The mask in a stream."""
        mask = self.streams.get(stream)
        return None if mask is None else share(mask)

    def masks(self, stream: str) -> list[Image] | None:
        """The masks in a stream."""
        return [share(mask) for mask in self.items(stream)] or None


def points_of(landmarks: Message | None, kind: type[Point]) -> list[Point]:
    """From a LandmarkList or a NormalizedLandmarkList."""
    points = [] if landmarks is None else landmarks.landmark
    if points and points[0].HasField("visibility"):  # A model gives both scores for all, or none.
        return [kind(p.x, p.y, p.z, p.visibility, p.presence) for p in points]
    return [kind(p.x, p.y, p.z) for p in points]


def categories_of(classes: Message) -> list[Category]:
    """From a ClassificationList."""
    return [
        Category(one.index, one.score, one.display_name or None, one.label or None)
        for one in classes.classification
    ]


def _detection_of(found: Message, image: Image) -> Detection:
    box = found.location_data.relative_bounding_box
    # MediaPipe multiplies in float32 and rounds down. Doubles would sometimes be a pixel short.
    fractions = np.array([box.xmin, box.ymin, box.width, box.height], np.float32)
    pixels = fractions * np.array([image.width, image.height] * 2, np.float32)
    classes = zip_longest(found.label_id, found.score, found.display_name, found.label)
    return Detection(
        BoundingBox(*map(int, pixels)),
        [
            Category(None if label else index, score, display_name or None, label or None)
            for index, score, display_name, label in classes
        ],
        [NormalizedKeypoint(point.x, point.y) for point in found.location_data.relative_keypoints],
    )
