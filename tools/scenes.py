"""Pictures and clips of a face, a body and hands, for tests and benchmarks."""

import importlib
import math
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt

Pixels = npt.NDArray[np.uint8]
Point = tuple[float, float]

pillow: Any = importlib.import_module("PIL.Image")
PHOTOS = Path(__file__).parent.parent / "graphs/photos"
BACKDROP = (60, 80, 100)

# As fractions of the picture, from the thumb to the little finger.
WRIST = (0.52, 0.78)
KNUCKLES = [(0.36, 0.66), (0.43, 0.5), (0.51, 0.48), (0.585, 0.5), (0.645, 0.55)]
FINGERTIPS = [(0.24, 0.53), (0.35, 0.2), (0.5, 0.14), (0.63, 0.19), (0.76, 0.32)]


def photo(name: str) -> Any:
    return pillow.open(PHOTOS / f"{name}.png").convert("RGB")


def portrait() -> Pixels:
    """A head and shoulders at 720p."""
    return np.array(photo("astronaut").resize((1280, 720), pillow.LANCZOS, box=(0, 0, 512, 288)))


def drawn_hand(side: int = 512) -> Any:
    """None of the photographs shows a hand. This one is shaded cones, which the models accept."""
    y, x = np.mgrid[:side, :side] / side

    def height_of(start: Point, end: Point, radii: Point) -> Any:
        step = np.subtract(end, start)
        along = np.clip(((x - start[0]) * step[0] + (y - start[1]) * step[1]) / (step @ step), 0, 1)
        aside = np.hypot(x - start[0] - along * step[0], y - start[1] - along * step[1])
        return np.sqrt(np.maximum(np.interp(along, (0, 1), radii) ** 2 - aside**2, 0))

    parts = [height_of((0.53, 1.1), WRIST, (0.085, 0.075))]
    for knuckle, tip in zip(KNUCKLES, FINGERTIPS, strict=True):
        parts += [
            height_of(WRIST, knuckle, (0.075, 0.045)),
            height_of(knuckle, tip, (0.034, 0.027)),
        ]
    height = np.linalg.norm(parts, ord=4, axis=0)
    down, across = np.gradient(height * side)
    light = np.clip((0.4 * across + 0.4 * down + 1) / np.sqrt(across**2 + down**2 + 1), 0, 1)
    skin = np.multiply.outer(0.45 + 0.5 * light, (235, 175, 150))
    return pillow.fromarray(np.where(height[..., None] > 0, skin, BACKDROP).astype(np.uint8))


def beside_its_mirror_image(picture: Any) -> Any:
    return pillow.fromarray(np.hstack([picture, np.fliplr(picture)]))


def clip_of(subject: Any, frames: int = 60) -> list[Pixels]:
    """At 640x480. It sways, tilts and nears, is gone for the middle sixth, and does so again."""
    clip = []
    for i in range(frames):
        frame = pillow.new("RGB", (640, 480), BACKDROP)
        if not 5 <= 12 * i / frames < 7:
            scale = min(600 / subject.width, 460 / subject.height) * (0.95 + 0.05 * math.sin(i / 5))
            moved = subject.resize((round(subject.width * scale), round(subject.height * scale)))
            moved = moved.rotate(12 * math.sin(i / 7), pillow.BICUBIC, fillcolor=BACKDROP)
            frame.paste(
                moved, (320 - moved.width // 2 + round(50 * math.sin(i / 6)), 480 - moved.height)
            )
        clip.append(np.array(frame))
    return clip
