"""Tells the class of each pixel."""

from dataclasses import dataclass

from weft.mediapipe._image import Image

from .core.answer import Answer
from .core.image_processing_options import ImageProcessingOptions
from .core.vision_task import TaskOptions, VisionTask


@dataclass
class ImageSegmenterResult:
    """Masks of the picture's size. Each field is None unless the options ask for it.

    Attributes:
        confidence_masks: A float32 mask for each class.
        category_mask: The index of each pixel's class. If the model has one class, it is 0 on the
            subject and 255 elsewhere.
    """

    confidence_masks: list[Image] | None = None
    category_mask: Image | None = None


@dataclass
class ImageSegmenterOptions(TaskOptions[ImageSegmenterResult]):
    """The options of an ImageSegmenter. It must give at least one kind of mask."""

    output_confidence_masks: bool = True
    output_category_mask: bool = False
    display_names_locale: str = "en"


class ImageSegmenter(VisionTask[ImageSegmenterOptions, ImageSegmenterResult]):
    """Tells the class of each pixel."""

    _name = "image_segmenter"
    _options_type = ImageSegmenterOptions

    def segment(
        self, image: Image, image_processing_options: ImageProcessingOptions | None = None
    ) -> ImageSegmenterResult:
        """In IMAGE mode, gives the result for a picture, and remembers nothing of it."""
        return self._run_image(image, image_processing_options)

    def segment_for_video(
        self,
        image: Image,
        timestamp_ms: int,
        image_processing_options: ImageProcessingOptions | None = None,
    ) -> ImageSegmenterResult:
        """In VIDEO mode, gives the result for a frame. Timestamps must rise."""
        return self._run_video(image, timestamp_ms, image_processing_options)

    def segment_async(
        self,
        image: Image,
        timestamp_ms: int,
        image_processing_options: ImageProcessingOptions | None = None,
    ) -> None:
        """In LIVE_STREAM mode, returns at once. A frame is dropped if a newer one overtakes it."""
        self._run_live(image, timestamp_ms, image_processing_options)

    @property
    def labels(self) -> list[str]:
        """The names of the classes, by index. It is empty if the model has none."""
        return list(self._task.labels)

    @staticmethod
    def _read(answer: Answer) -> ImageSegmenterResult:
        return ImageSegmenterResult(answer.masks("confidence_masks"), answer.mask("category_mask"))
