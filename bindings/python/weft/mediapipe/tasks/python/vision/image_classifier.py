"""Tells what a picture shows."""

from dataclasses import dataclass

from weft.mediapipe._image import Image

from ..components.containers import ClassificationResult, Classifications
from ..components.processors import ClassifierOptions
from .core.answer import Answer, categories_of
from .core.image_processing_options import ImageProcessingOptions
from .core.vision_task import TaskOptions, VisionTask

ImageClassifierResult = ClassificationResult


@dataclass
class ImageClassifierOptions(ClassifierOptions, TaskOptions[ImageClassifierResult]):
    """The options of an ImageClassifier. By default it gives every class."""


class ImageClassifier(VisionTask[ImageClassifierOptions, ImageClassifierResult]):
    """Tells what a picture shows."""

    _name = "image_classifier"
    _options_type = ImageClassifierOptions

    def classify(
        self, image: Image, image_processing_options: ImageProcessingOptions | None = None
    ) -> ImageClassifierResult:
        """In IMAGE mode, gives the result for a picture, and remembers nothing of it."""
        return self._run_image(image, image_processing_options)

    def classify_for_video(
        self,
        image: Image,
        timestamp_ms: int,
        image_processing_options: ImageProcessingOptions | None = None,
    ) -> ImageClassifierResult:
        """In VIDEO mode, gives the result for a frame. Timestamps must rise."""
        return self._run_video(image, timestamp_ms, image_processing_options)

    def classify_async(
        self,
        image: Image,
        timestamp_ms: int,
        image_processing_options: ImageProcessingOptions | None = None,
    ) -> None:
        """In LIVE_STREAM mode, returns at once. A frame is dropped if a newer one overtakes it."""
        self._run_live(image, timestamp_ms, image_processing_options)

    @staticmethod
    def _read(answer: Answer) -> ImageClassifierResult:
        heads = answer.heads("classes")
        return ImageClassifierResult(
            [Classifications(categories_of(found), index, name) for found, index, name in heads],
            answer.timestamp_ms or 0,
        )
