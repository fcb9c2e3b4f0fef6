"""The parts of the tasks' results."""

from .bounding_box import BoundingBox
from .category import Category
from .classification_result import ClassificationResult, Classifications
from .detections import Detection, DetectionResult
from .embedding_result import Embedding, EmbeddingResult
from .keypoint import NormalizedKeypoint
from .landmark import Landmark, NormalizedLandmark
from .rect import Rect, RectF

__all__ = [
    "BoundingBox",
    "Category",
    "ClassificationResult",
    "Classifications",
    "Detection",
    "DetectionResult",
    "Embedding",
    "EmbeddingResult",
    "Landmark",
    "NormalizedKeypoint",
    "NormalizedLandmark",
    "Rect",
    "RectF",
]
