"""Pictures and clips of a face, a body and hands, for tests and benchmarks."""

import importlib
import math
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt

Pixels = npt.NDArray[np.uint8]
Point = tuple[float, float]
Color = tuple[int, int, int]

pillow: Any = importlib.import_module("PIL.Image")
PHOTOS = Path(__file__).parents[1] / "graphs/photos"
BACKDROP = (60, 80, 100)
SKIN = (235, 175, 150)

# As fractions of the picture, from the thumb to the little finger.
WRIST = (0.52, 0.78)
KNUCKLES = [(0.36, 0.66), (0.43, 0.5), (0.51, 0.48), (0.585, 0.5), (0.645, 0.55)]
FINGERTIPS = [(0.24, 0.53), (0.35, 0.2), (0.5, 0.14), (0.63, 0.19), (0.76, 0.32)]

# The cones of half a body: its skin, shoes, trousers and shirt.
SHOULDER, ELBOW, HAND = (0.415, 0.235), (0.345, 0.375), (0.29, 0.5)
HIP, KNEE, ANKLE = (0.457, 0.51), (0.435, 0.71), (0.42, 0.9)
BODY: list[tuple[Color, list[tuple[Point, Point, Point]]]] = [
    (
        SKIN,
        [
            ((0.5, 0.15), (0.5, 0.22), (0.026, 0.028)),
            (SHOULDER, ELBOW, (0.028, 0.022)),
            (ELBOW, HAND, (0.023, 0.014)),
            (HAND, (0.272, 0.545), (0.018, 0.014)),
        ],
    ),
    ((240, 240, 235), [(ANKLE, (0.395, 0.945), (0.021, 0.021))]),
    ((190, 170, 120), [(HIP, KNEE, (0.047, 0.034)), (KNEE, (0.421, 0.88), (0.034, 0.024))]),
    (
        (210, 50, 50),
        [
            ((0.465, 0.25), (0.473, 0.46), (0.054, 0.054)),
            ((0.47, 0.22), SHOULDER, (0.025, 0.03)),
            (SHOULDER, (0.385, 0.295), (0.032, 0.03)),
        ],
    ),
]


def photo(name: str) -> Any:
    return pillow.open(PHOTOS / f"{name}.png").convert("RGB")


def portrait() -> Pixels:
    """A head and shoulders at 720p."""
    return np.array(photo("astronaut").resize((1280, 720), pillow.LANCZOS, box=(0, 0, 512, 288)))


def cone(side: int, start: Point, end: Point, radii: Point) -> Any:
    """Its height at each pixel of a square picture. Its ends are round."""
    y, x = np.mgrid[:side, :side] / side
    step = np.subtract(end, start)
    along = np.clip(((x - start[0]) * step[0] + (y - start[1]) * step[1]) / (step @ step), 0, 1)
    aside = np.hypot(x - start[0] - along * step[0], y - start[1] - along * step[1])
    return np.sqrt(np.maximum(np.interp(along, (0, 1), radii) ** 2 - aside**2, 0))


def shaded(cones: list[Any], color: Color, behind: Any = BACKDROP) -> Pixels:
    """The cones as one smooth body, lit from the top left."""
    height = np.linalg.norm(cones, ord=4, axis=0)
    down, across = np.gradient(height * len(height))
    light = np.clip((0.4 * across + 0.4 * down + 1) / np.sqrt(across**2 + down**2 + 1), 0, 1)
    body = np.multiply.outer(0.45 + 0.5 * light, color)
    return np.where(height[..., None] > 0, body, behind).astype(np.uint8)


def drawn_hand(side: int = 512) -> Any:
    """None of the photographs shows a hand. This one is shaded cones, which the models accept."""
    parts = [cone(side, (0.53, 1.1), WRIST, (0.085, 0.075))]
    for knuckle, tip in zip(KNUCKLES, FINGERTIPS, strict=True):
        parts += [
            cone(side, WRIST, knuckle, (0.075, 0.045)),
            cone(side, knuckle, tip, (0.034, 0.027)),
        ]
    return pillow.fromarray(shaded(parts, SKIN))


def drawn_person() -> Any:
    """None of the photographs shows a whole body. This one stands, with the astronaut's head."""
    side = 1024
    pixels: Any = BACKDROP
    for color, parts in BODY:
        left = [cone(side, *part) for part in parts]
        pixels = shaded([*left, *map(np.fliplr, left)], color, pixels)
    person = pillow.fromarray(pixels)
    head = photo("astronaut").crop((160, 28, 292, 180))
    outline = cone(152, (0.434, 0.43), (0.434, 0.68), (0.42, 0.31))[:, : head.width] > 0
    person.paste(head, (side // 2 - head.width // 2, 30), pillow.fromarray(outline))
    return person


def drawn_person_with_hands() -> Any:
    """With hands that are open, and large enough for the holistic task to find."""
    person, hand = drawn_person(), drawn_hand(190)
    outline = pillow.fromarray(np.any(np.array(hand) != BACKDROP, axis=2))
    wrist = np.multiply(WRIST, hand.width)
    for _ in "left", "right":
        layer = pillow.new("RGBA", person.size)
        corner = np.round(np.multiply(HAND, person.width) - wrist).astype(int)
        layer.paste(hand, tuple(corner), outline)
        layer = layer.rotate(156, pillow.BICUBIC, center=tuple(corner + wrist))
        person.paste(layer, mask=layer)
        person = person.transpose(pillow.FLIP_LEFT_RIGHT)
    return person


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
