"""How a task looks at one picture."""

from dataclasses import dataclass

from ...components.containers import RectF


@dataclass
class ImageProcessingOptions:
    """How a task looks at one picture. Results refer to the picture as it was given.

    Attributes:
        region_of_interest: The part to look at. Only the classifier and the embedder take one.
        rotation_degrees: The clockwise turn that makes the picture upright: a multiple of 90.
    """

    region_of_interest: RectF | None = None
    rotation_degrees: int = 0
