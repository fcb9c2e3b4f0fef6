"""A part of a picture."""

from dataclasses import dataclass


@dataclass
class RectF:
    """Its edges, in fractions of the picture."""

    left: float
    top: float
    right: float
    bottom: float


Rect = RectF  # Its name in MediaPipe 0.10.21.
