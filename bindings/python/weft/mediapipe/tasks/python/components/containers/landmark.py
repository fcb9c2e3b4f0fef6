"""The points of a face, a hand or a body."""

from dataclasses import dataclass


@dataclass
class _Point:
    x: float = 0.0
    y: float = 0.0
    z: float = 0.0
    visibility: float | None = None
    presence: float | None = None
    name: str | None = None


class Landmark(_Point):
    """A point in metres. Only a pose's points have a visibility and a presence, from 0 to 1."""


class NormalizedLandmark(_Point):
    """As Landmark, but x and y are fractions of the picture. z is the depth, on the scale of x."""
