"""Tells what a picture shows."""

from dataclasses import dataclass

from ..components.containers import ClassificationResult, Classifications
from ..components.processors import ClassifierOptions
from .core.answer import Answer
from .core.vision_task import TaskOptions, VisionTask

ImageClassifierResult = ClassificationResult


@dataclass
class ImageClassifierOptions(ClassifierOptions, TaskOptions[ImageClassifierResult]):
    """The options of an ImageClassifier. By default it gives every class."""


_Task = VisionTask[ImageClassifierOptions, ImageClassifierResult]


class ImageClassifier(_Task):
    """Tells what a picture shows."""

    _name = "image_classifier"
    _options_type = ImageClassifierOptions

    classify = _Task._run_image
    classify_for_video = _Task._run_video
    classify_async = _Task._run_live

    @staticmethod
    def _read(answer: Answer) -> ImageClassifierResult:
        heads = enumerate(answer.categories("classes"))
        return ImageClassifierResult(
            [Classifications(categories, index) for index, categories in heads], answer.timestamp_ms
        )
