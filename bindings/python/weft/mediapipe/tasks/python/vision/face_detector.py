"""Finds a box and six keypoints for each face."""

from dataclasses import dataclass

from ..components.containers import DetectionResult
from .core.answer import Answer
from .core.vision_task import DetectingTask, TaskOptions

FaceDetectorResult = DetectionResult


@dataclass
class FaceDetectorOptions(TaskOptions[FaceDetectorResult]):
    """The options of a FaceDetector. Its model may be for short range or for full range."""

    min_detection_confidence: float = 0.5
    min_suppression_threshold: float = 0.3


class FaceDetector(DetectingTask[FaceDetectorOptions, FaceDetectorResult]):
    """Finds a box and six keypoints for each face."""

    _name = "face_detector"
    _options_type = FaceDetectorOptions

    @staticmethod
    def _read(answer: Answer) -> FaceDetectorResult:
        return FaceDetectorResult(answer.detections())
