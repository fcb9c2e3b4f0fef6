"""Where a detection is."""

from dataclasses import dataclass


@dataclass
class BoundingBox:
    """In whole pixels, from the top left. It starts inside the picture, but may end outside."""

    origin_x: int
    origin_y: int
    width: int
    height: int
