"""Tells the people near the camera from their background."""

from dataclasses import dataclass
from typing import Any

from numpy.typing import ArrayLike

from ._solution import MODELS, Mask, Solution, choose, mask_of

_LANDSCAPE: dict[str, Any] = {
    "people.model_path": f"{MODELS}/selfie_segmentation/selfie_segmentation_landscape.tflite",
    "ImageToTensorCalculator.output_tensor_height": 144,
}


@dataclass
class SelfieSegmentationResults:
    """The mask has the picture's size, and goes from 0 for the background to 1 for a person."""

    segmentation_mask: Mask


class SelfieSegmentation(Solution):
    """Makes a mask of the people in each picture.

    Args:
        model_selection: 0 for the square model, or 1 for the faster one for wide pictures.
    """

    def __init__(self, model_selection: int = 0) -> None:
        options = choose("model_selection", model_selection, [{}, _LANDSCAPE])
        super().__init__("selfie_segmentation", options=options, side_packets={})

    def process(self, image: ArrayLike) -> SelfieSegmentationResults:
        """Finds the people in an H x W x 3 array of uint8 RGB."""
        return SelfieSegmentationResults(mask_of(self._run(image)["segmentation_mask"]))
