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
    """As in OpenCV, a colour may be one number, and the channels that it lacks are 0."""
    levels = np.array([*np.ravel(color), 0, 0][:3], float)
    return (levels.round().clip(0, 255) if image.dtype == np.uint8 else levels).astype(image.dtype)


def _stamp(image: Image, centres: Points, offsets: Points, levels: Image) -> None:
    """Paints the offsets around each centre in turn. `levels` is one colour, or one for each."""
    x, y = centres[:, 0, None] + offsets[:, 0], centres[:, 1, None] + offsets[:, 1]
    # As an unsigned number, a negative one is too large.
    inside = (x.view(np.uint32) < image.shape[1]) & (y.view(np.uint32) < image.shape[0])
    x, y = x[inside], y[inside]
    if levels.ndim > 1:
        levels = levels.take(inside.nonzero()[1], axis=0)
    if image.flags.c_contiguous:  # One index, and one item for a whole pixel, is much faster.
        pixel = np.dtype((np.void, 3 * image.itemsize))
        image.view(pixel).put(y.astype(np.intp) * image.shape[1] + x, levels.view(pixel))
    else:
        image[y, x] = levels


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


def _steps(starts: Points, ends: Points) -> tuple[Points, NDArray[np.intp]]:
    """Gives the pixels of thin lines, as Bresenham's algorithm would, and the line of each."""
    backwards = ends[:, :1] < starts[:, :1]
    starts, ends = np.where(backwards, ends, starts), np.where(backwards, starts, ends)
    counts = np.maximum(*np.abs(ends - starts).T) + 1
    line = np.repeat(np.arange(len(counts)), counts)
    step = np.arange(len(line)) - (np.cumsum(counts) - counts)[line]
    # Slopes are a hair too low, so that a tie rounds towards the start.
    slopes = (ends - starts).T / (counts - 1 + 1e-6)
    pixels = starts.T.take(line, axis=1) + np.rint(slopes.take(line, axis=1) * step).astype(
        np.int32
    )
    return pixels.T, line


def draw_lines(image: Image, starts: Points, ends: Points, thickness: int, color: Color) -> None:
    """Draws a line with round ends from each start to its end."""
    if thickness < 1:
        raise ValueError(f"a line's thickness must be at least 1, not {thickness}")
    pen, levels = _pen_radius(thickness), _levels(image, color)
    pixels, line = _steps(starts, ends)
    disc = _circle(pen, -1)
    if pen > 2:  # A moving disc covers where it starts, and then only what its rim passes over.
        _stamp(image, starts, disc, levels)
        disc = disc[np.hypot(*disc.T) > pen - 2]
    _stamp(image, pixels, disc, levels)
    if pen:  # A disc of pixels is too narrow on the slant, so the two sides are drawn as well.
        x, y = (ends - starts).T
        angle = np.arctan2(x, -y)
        across = np.rint(pen * np.array([np.cos(angle), np.sin(angle)])).astype(np.int32).T[line]
        _stamp(image, np.concatenate([pixels + across, pixels - across]), _circle(0, -1), levels)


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
