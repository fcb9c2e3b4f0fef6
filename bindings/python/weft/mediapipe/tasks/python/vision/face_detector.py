"""Finds a box and six keypoints for each face."""

from dataclasses import dataclass

from ..components.containers import DetectionResult
from .core.answer import Answer
from .core.vision_task import TaskOptions, VisionTask

FaceDetectorResult = DetectionResult


@dataclass
class FaceDetectorOptions(TaskOptions[FaceDetectorResult]):
    """The options of a FaceDetector. Its model may be for short range or for full range."""

    min_detection_confidence: float = 0.5
    min_suppression_threshold: float = 0.3


_Task = VisionTask[FaceDetectorOptions, FaceDetectorResult]


class FaceDetector(_Task):
    """Finds a box and six keypoints for each face."""

    _name = "face_detector"
    _options_type = FaceDetectorOptions

    detect = _Task._run_image
    detect_for_video = _Task._run_video
    detect_async = _Task._run_live

    @staticmethod
    def _read(answer: Answer) -> FaceDetectorResult:
        return FaceDetectorResult(answer.detections())
