"""Finds hands as HandLandmarker does, and the gesture of each."""

from dataclasses import dataclass, field

from weft.mediapipe._image import Image

from ..components.containers import Category, Landmark, NormalizedLandmark
from ..components.processors import ClassifierOptions
from .core.answer import Answer
from .core.image_processing_options import ImageProcessingOptions
from .core.vision_task import TaskOptions, VisionTask


@dataclass
class GestureRecognizerResult:
    """Each list has an item for each hand.

    Its item in `gestures` has one category, such as "Thumb_Up" or "None". The item is empty if the
    options rule out every gesture.
    """

    gestures: list[list[Category]]
    handedness: list[list[Category]]
    hand_landmarks: list[list[NormalizedLandmark]]
    hand_world_landmarks: list[list[Landmark]]


@dataclass
class GestureRecognizerOptions(TaskOptions[GestureRecognizerResult]):
    """A HandLandmarker's options, and which of the built-in and the custom gestures count."""

    num_hands: int = 1
    min_hand_detection_confidence: float = 0.5
    min_hand_presence_confidence: float = 0.5
    min_tracking_confidence: float = 0.5
    canned_gesture_classifier_options: ClassifierOptions = field(default_factory=ClassifierOptions)
    custom_gesture_classifier_options: ClassifierOptions = field(default_factory=ClassifierOptions)
    smooth_landmarks: bool = False

    # The spellings of MediaPipe 1.5.0.
    canned_gestures_classifier_options: ClassifierOptions = field(default_factory=ClassifierOptions)
    custom_gestures_classifier_options: ClassifierOptions = field(default_factory=ClassifierOptions)


class GestureRecognizer(VisionTask[GestureRecognizerOptions, GestureRecognizerResult]):
    """Finds hands as HandLandmarker does, and the gesture of each."""

    _name = "gesture_recognizer"
    _options_type = GestureRecognizerOptions

    def recognize(
        self, image: Image, image_processing_options: ImageProcessingOptions | None = None
    ) -> GestureRecognizerResult:
        """In IMAGE mode, gives the result for a picture, and remembers nothing of it."""
        return self._run_image(image, image_processing_options)

    def recognize_for_video(
        self,
        image: Image,
        timestamp_ms: int,
        image_processing_options: ImageProcessingOptions | None = None,
    ) -> GestureRecognizerResult:
        """In VIDEO mode, gives the result for a frame. Timestamps must rise."""
        return self._run_video(image, timestamp_ms, image_processing_options)

    def recognize_async(
        self,
        image: Image,
        timestamp_ms: int,
        image_processing_options: ImageProcessingOptions | None = None,
    ) -> None:
        """In LIVE_STREAM mode, returns at once. A frame is dropped if a newer one overtakes it."""
        self._run_live(image, timestamp_ms, image_processing_options)

    @staticmethod
    def _read(answer: Answer) -> GestureRecognizerResult:
        return GestureRecognizerResult(
            answer.categories("gestures"),
            answer.handedness(),
            answer.landmarks("landmarks", NormalizedLandmark),
            answer.landmarks("world_landmarks", Landmark),
        )
