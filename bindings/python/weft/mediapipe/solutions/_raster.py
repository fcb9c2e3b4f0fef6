"""Draws lines and circles into an array in place, with OpenCV's meaning of thickness and radius.

AnnotationOverlayCalculator would copy the picture twice for each call, and has other widths. Here
the work grows with the pixels drawn, and a whole batch of shapes costs a few NumPy calls.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Image = NDArray[Any]
Color = Sequence[float]
Points = NDArray[np.int32]  # [N, 2]: x and y, in pixels. They may lie outside the picture.
Circle = tuple[int, int, Color]  # A radius, a thickness that is negative to fill, and a colour.


def _levels(image: Image, color: Color) -> Image:
    levels = np.clip(np.rint(color[:3]), 0, 255) if image.dtype == np.uint8 else color[:3]
    return np.asarray(levels, image.dtype)


def _stamp(image: Image, centres: Points, offsets: Points, levels: Image) -> None:
    """Paints the offsets around each centre in turn. `levels` is one colour, or one for each."""
    x, y = (centres[:, axis, None] + offsets[:, axis] for axis in (0, 1))
    inside = (x >= 0) & (x < image.shape[1]) & (y >= 0) & (y < image.shape[0])
    image[y[inside], x[inside]] = levels if levels.ndim == 1 else levels[inside.nonzero()[1]]


def _pen_radius(thickness: int) -> int:
    return (thickness + 1) // 2 if thickness > 1 else 0


@lru_cache(maxsize=64)
def _circle(radius: int, thickness: int) -> Points:
    """Gives the offsets of a circle's pixels from its centre."""
    pen = _pen_radius(thickness)
    reach = radius + pen
    y, x = np.abs(np.mgrid[-reach : reach + 1, -reach : reach + 1])
    distance = np.hypot(x, y)
    if pen:
        drawn = np.abs(distance - radius) < pen + 0.5  # OpenCV's thick rings are this much bolder.
    elif thickness < 0:
        drawn = distance <= radius
    else:
        drawn = (distance <= radius) & (np.hypot(np.maximum(x, y) + 1, np.minimum(x, y)) > radius)
    return (np.argwhere(drawn)[:, ::-1] - reach).astype(np.int32)


def _steps(starts: Points, ends: Points) -> Points:
    """Gives every pixel of the thin lines between the points, as Bresenham's algorithm would."""
    backwards = ends[:, :1] < starts[:, :1]
    starts, ends = np.where(backwards, ends, starts), np.where(backwards, starts, ends)
    lengths = np.abs(ends - starts).max(axis=1)
    counts = lengths + 1
    step = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
    # Slopes are a hair too low, so that a tie rounds towards the start.
    slopes = (ends - starts) / (lengths[:, None] + 1e-6)
    pixels: Points = np.rint(np.repeat(slopes, counts, axis=0) * step[:, None]).astype(np.int32)
    pixels += np.repeat(starts, counts, axis=0)
    return pixels


def draw_lines(image: Image, starts: Points, ends: Points, thickness: int, color: Color) -> None:
    """Draws a line with round ends from each start to its end."""
    if thickness < 1:
        raise ValueError(f"a line's thickness must be at least 1, not {thickness}")
    pen, levels = _pen_radius(thickness), _levels(image, color)
    # A moving disc covers where it starts, and then only what its rim passes over.
    disc = _circle(pen, -1)
    _stamp(image, starts, disc, levels)
    _stamp(image, _steps(starts, ends), disc[np.hypot(*disc.T) > pen - 2], levels)
    if pen:  # A disc of pixels is too narrow on the slant, so the two sides are drawn as well.
        x, y = (ends - starts).T
        angle = np.arctan2(x, -y)
        across = np.rint(pen * np.stack([np.cos(angle), np.sin(angle)], axis=1)).astype(np.int32)
        for side in across, -across:
            _stamp(image, _steps(starts + side, ends + side), _circle(0, -1), levels)


def draw_circles(image: Image, centres: Points, circles: Sequence[Circle]) -> None:
    """Draws all the circles, in order, around each centre in turn."""
    shapes = [_circle(radius, thickness) for radius, thickness, _ in circles]
    colors = np.array([_levels(image, color) for _, _, color in circles])
    _stamp(image, centres, np.concatenate(shapes), np.repeat(colors, list(map(len, shapes)), 0))


def draw_box(image: Image, corners: NDArray[Any], thickness: int, color: Color) -> None:
    """Draws the box with two opposite corners. A negative thickness fills it."""
    margin = _pen_radius(thickness) + 1
    far = np.add(image.shape[1::-1], margin)
    (left, top), (right, bottom) = np.sort(np.clip(corners, -margin, far), axis=0).astype(int)
    if thickness < 0:
        top, bottom, left, right = np.maximum([top, bottom + 1, left, right + 1], 0)
        image[top:bottom, left:right] = _levels(image, color)
        return
    loop = np.array([(left, top), (right, top), (right, bottom), (left, bottom)], np.int32)
    draw_lines(image, loop, np.roll(loop, 1, axis=0), max(thickness, 1), color)
