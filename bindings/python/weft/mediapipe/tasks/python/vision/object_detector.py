"""Finds a box and a class for each object."""

from dataclasses import dataclass

from ..components.containers import DetectionResult
from ..components.processors import ClassifierOptions
from .core.answer import Answer
from .core.vision_task import DetectingTask, TaskOptions

ObjectDetectorResult = DetectionResult


@dataclass
class ObjectDetectorOptions(ClassifierOptions, TaskOptions[ObjectDetectorResult]):
    """Set score_threshold or max_results, as a model may propose over a thousand boxes."""

    max_results: int | None = -1


class ObjectDetector(DetectingTask[ObjectDetectorOptions, ObjectDetectorResult]):
    """Finds a box and a class for each object."""

    _name = "object_detector"
    _options_type = ObjectDetectorOptions

    @staticmethod
    def _read(answer: Answer) -> ObjectDetectorResult:
        return ObjectDetectorResult(answer.detections())
