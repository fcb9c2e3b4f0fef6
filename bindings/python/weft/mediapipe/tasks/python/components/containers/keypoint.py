"""A point of a detection."""

from dataclasses import dataclass


@dataclass
class NormalizedKeypoint:
    """A point, such as an eye, in fractions of the picture."""

    x: float
    y: float
    label: str | None = None
    score: float | None = None
