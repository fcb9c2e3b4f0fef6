"""Draws the results of solutions and of tasks on a BGR picture, in place."""

import importlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._pairs import Pair
from ._raster import Image, Points, draw_box, draw_circles, draw_lines

WHITE_COLOR = (224, 224, 224)
BLACK_COLOR = (0, 0, 0)
RED_COLOR = (0, 0, 255)
GREEN_COLOR = (0, 128, 0)
BLUE_COLOR = (255, 0, 0)

_LEAST_SCORE = 0.5  # The visibility and the presence that a landmark needs to be drawn.


@dataclass
class DrawingSpec:
    """How to draw a line or a dot. The colour is BGR, and a negative thickness fills a dot."""

    color: tuple[int, int, int] = WHITE_COLOR
    thickness: int = 2
    circle_radius: int = 2


_RED, _WHITE = DrawingSpec(RED_COLOR), DrawingSpec()
_BOLD_RED, _BOLD_BLACK = DrawingSpec(RED_COLOR, 5), DrawingSpec(BLACK_COLOR, 5)


def draw_landmarks(
    image: Image,
    landmark_list: Any,
    connections: Iterable[Any] | None = None,
    landmark_drawing_spec: DrawingSpec | Mapping[int, DrawingSpec] | None = _RED,
    connection_drawing_spec: DrawingSpec | Mapping[Pair, DrawingSpec] | None = _WHITE,
    is_drawing_landmarks: bool = True,
) -> None:
    """Draws landmarks as dots joined by lines.

    A landmark is left out, with its lines, if it lies outside the picture, or has a visibility or a
    presence below 0.5.

    Args:
        image: An H x W x 3 array of BGR.
        landmark_list: A NormalizedLandmarkList, or a task's list of landmarks. None draws nothing.
        connections: The pairs of indexes to join, or a task's connections.
        landmark_drawing_spec: One style for all dots, one for each index, or None for no dots.
        connection_drawing_spec: One style for all lines, one for each pair, or None for no lines.
        is_drawing_landmarks: False also leaves out the dots.
    """
    if not landmark_list:
        return
    _check_picture(image)
    landmarks = _landmarks_in(landmark_list)
    points, shown = _pixels_of(landmarks, image)
    shown &= _is_seen(landmarks)
    if connections and connection_drawing_spec:
        pairs = _pairs_of(connections, len(landmarks))
        _draw_connections(image, points, pairs[shown[pairs].all(axis=1)], connection_drawing_spec)
    if is_drawing_landmarks and landmark_drawing_spec:
        _draw_dots(image, points, np.flatnonzero(shown).tolist(), landmark_drawing_spec)


def draw_detection(
    image: Image,
    detection: Any,
    keypoint_drawing_spec: DrawingSpec = _RED,
    bbox_drawing_spec: DrawingSpec = _WHITE,
) -> None:
    """Draws the keypoints and the box of a solution's or a task's detection on a BGR picture."""
    _check_picture(image)
    if hasattr(detection, "location_data"):
        if not detection.location_data.HasField("relative_bounding_box"):
            raise ValueError("the detection has no location_data.relative_bounding_box")
        keypoints = detection.location_data.relative_keypoints
        box = detection.location_data.relative_bounding_box
        corners = np.cumsum([(box.xmin, box.ymin), (box.width, box.height)], axis=0)
        corners = np.floor(corners * image.shape[1::-1])
    else:
        keypoints, box = detection.keypoints or [], detection.bounding_box
        corners = np.cumsum([(box.origin_x, box.origin_y), (box.width, box.height)], axis=0)
    points, inside = _pixels_of(keypoints, image)
    dot = keypoint_drawing_spec
    draw_circles(image, points[inside], [(dot.circle_radius, dot.thickness, dot.color)])
    draw_box(image, corners, bbox_drawing_spec.thickness, bbox_drawing_spec.color)


def plot_landmarks(
    landmark_list: Any,
    connections: Iterable[Any] | None = None,
    landmark_drawing_spec: DrawingSpec = _BOLD_RED,
    connection_drawing_spec: DrawingSpec = _BOLD_BLACK,
    elevation: int = 10,
    azimuth: int = 10,
) -> None:
    """Shows landmarks in three dimensions, seen from the given angles. It needs Matplotlib."""
    if not landmark_list:
        return
    pyplot = importlib.import_module("matplotlib.pyplot")
    landmarks = _landmarks_in(landmark_list)
    points = np.array([(-p.z, p.x, -p.y) for p in landmarks]).reshape(-1, 3)  # Upright, facing us.
    seen = _is_seen(landmarks)

    def style(spec: DrawingSpec) -> dict[str, Any]:
        return {"color": tuple(np.divide(spec.color[::-1], 255)), "linewidth": spec.thickness}

    axes = pyplot.figure(figsize=(10, 10)).add_subplot(projection="3d")
    axes.view_init(elevation, azimuth)
    axes.scatter(*points[seen].T, depthshade=False, **style(landmark_drawing_spec))
    for pair in _pairs_of(connections or [], len(landmarks)):
        if seen[pair].all():
            axes.plot(*points[pair].T, **style(connection_drawing_spec))
    pyplot.show()


def _normalized_to_pixel_coordinates(
    normalized_x: float, normalized_y: float, image_width: int, image_height: int
) -> tuple[int, int] | None:
    """Gives the pixel at a position, or None outside the picture. Many scripts import this."""
    if not (0 <= normalized_x <= 1 and 0 <= normalized_y <= 1):
        return None
    return (
        min(int(normalized_x * image_width), image_width - 1),
        min(int(normalized_y * image_height), image_height - 1),
    )


def _check_picture(image: Image) -> None:
    if image.ndim != 3 or image.shape[2] != 3:
        raise ValueError(f"the image must be an H x W x 3 array of BGR, not of shape {image.shape}")
    if not image.flags.writeable:
        raise ValueError("the image is read-only; set image.flags.writeable or draw on a copy")


def _landmarks_in(landmark_list: Any) -> Sequence[Any]:
    landmarks: Sequence[Any] = getattr(landmark_list, "landmark", landmark_list)
    return landmarks


def _pixels_of(points: Sequence[Any], image: Image) -> tuple[Points, NDArray[np.bool_]]:
    """Gives the pixel of each point, and whether the point is inside the picture."""
    fractions = np.array([(point.x, point.y) for point in points], float).reshape(-1, 2)
    inside = ((fractions >= 0) & (fractions <= 1)).all(axis=1)
    fractions[~inside] = 0
    size = np.array(image.shape[1::-1])
    return np.minimum(fractions * size, size - 1).astype(np.int32), inside


def _is_seen(landmarks: Sequence[Any]) -> NDArray[np.bool_]:
    def is_low(landmark: Any, score: str) -> bool:
        if hasattr(landmark, "HasField") and not landmark.HasField(score):
            return False
        value = getattr(landmark, score, None)
        return value is not None and value < _LEAST_SCORE

    return np.array(
        [not (is_low(p, "visibility") or is_low(p, "presence")) for p in landmarks], bool
    )


def _pairs_of(connections: Iterable[Any], num_landmarks: int) -> NDArray[np.intp]:
    ends = ((c.start, c.end) if hasattr(c, "start") else c for c in connections)
    pairs = np.fromiter(chain.from_iterable(ends), np.intp).reshape(-1, 2)
    for start, end in pairs[((pairs < 0) | (pairs >= num_landmarks)).any(axis=1)]:
        raise ValueError(f"cannot join landmarks {start} and {end}: there are {num_landmarks}")
    return pairs


def _draw_connections(
    image: Image,
    points: Points,
    pairs: NDArray[np.intp],
    specs: DrawingSpec | Mapping[Pair, DrawingSpec],
) -> None:
    batches: dict[tuple[int, tuple[int, ...]], Any] = defaultdict(list)
    if isinstance(specs, Mapping):
        for start, end in pairs.tolist():
            spec = specs[start, end]
            batches[spec.thickness, tuple(np.ravel(spec.color))].append((start, end))
    else:
        batches[specs.thickness, tuple(np.ravel(specs.color))] = pairs
    for (thickness, color), batch in batches.items():
        starts, ends = points[np.transpose(batch)]
        draw_lines(image, starts, ends, thickness, color)


def _draw_dots(
    image: Image, points: Points, indexes: list[int], specs: DrawingSpec | Mapping[int, DrawingSpec]
) -> None:
    for spec, run in groupby(indexes, lambda i: specs[i] if isinstance(specs, Mapping) else specs):
        radius = spec.circle_radius
        border = max(radius + 1, int(radius * 1.2)), spec.thickness, WHITE_COLOR
        draw_circles(image, points[list(run)], [border, (radius, spec.thickness, spec.color)])
