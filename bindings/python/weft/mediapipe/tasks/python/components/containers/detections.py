"""What a detector gives."""

from dataclasses import dataclass, field

from .bounding_box import BoundingBox
from .category import Category
from .keypoint import NormalizedKeypoint


@dataclass
class Detection:
    """One face or object."""

    bounding_box: BoundingBox
    categories: list[Category]
    keypoints: list[NormalizedKeypoint] = field(default_factory=list)


@dataclass
class DetectionResult:
    """All that a detector found. The likeliest is first."""

    detections: list[Detection]
