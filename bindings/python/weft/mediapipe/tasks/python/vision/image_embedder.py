"""Gives a vector that is similar for similar pictures."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import numpy.typing as npt

from weft.mediapipe._image import Image

from ..components.containers import Embedding, EmbeddingResult
from .core.answer import Answer
from .core.image_processing_options import ImageProcessingOptions
from .core.vision_task import TaskOptions, VisionTask

ImageEmbedderResult = EmbeddingResult


@dataclass
class ImageEmbedderOptions(TaskOptions[ImageEmbedderResult]):
    """`l2_normalize` scales each vector to a length of 1, and `quantize` turns it into bytes."""

    l2_normalize: bool = False
    quantize: bool = False


class ImageEmbedder(VisionTask[ImageEmbedderOptions, ImageEmbedderResult]):
    """Gives a vector that is similar for similar pictures."""

    _name = "image_embedder"
    _options_type = ImageEmbedderOptions

    def embed(
        self, image: Image, image_processing_options: ImageProcessingOptions | None = None
    ) -> ImageEmbedderResult:
        """In IMAGE mode, gives the result for a picture, and remembers nothing of it."""
        return self._run_image(image, image_processing_options)

    def embed_for_video(
        self,
        image: Image,
        timestamp_ms: int,
        image_processing_options: ImageProcessingOptions | None = None,
    ) -> ImageEmbedderResult:
        """In VIDEO mode, gives the result for a frame. Timestamps must rise."""
        return self._run_video(image, timestamp_ms, image_processing_options)

    def embed_async(
        self,
        image: Image,
        timestamp_ms: int,
        image_processing_options: ImageProcessingOptions | None = None,
    ) -> None:
        """In LIVE_STREAM mode, returns at once. A frame is dropped if a newer one overtakes it."""
        self._run_live(image, timestamp_ms, image_processing_options)

    @staticmethod
    def cosine_similarity(u: Embedding, v: Embedding) -> float:
        """From -1 to 1. The two must have the same length, and both or neither be quantised."""
        if (u.embedding.dtype == np.uint8) != (v.embedding.dtype == np.uint8):
            raise ValueError("one embedding is quantised, and the other is not")
        one, other = _values_of(u), _values_of(v)
        if len(one) != len(other):
            raise ValueError(f"the embeddings have {len(one)} and {len(other)} values")
        lengths = np.linalg.norm(one) * np.linalg.norm(other)
        if lengths == 0:
            raise ValueError("an embedding is all zeros")
        return float(one @ other / lengths)

    @staticmethod
    def _read(answer: Answer) -> ImageEmbedderResult:
        embeddings = []
        for values, index, name in answer.heads("embeddings"):
            vector: npt.NDArray[Any] = np.array(values, float)
            if answer.settings.get("quantize"):
                vector = vector.astype(np.int8).view(np.uint8)
            embeddings.append(Embedding(vector, index, name))
        return ImageEmbedderResult(embeddings, answer.timestamp_ms)


def _values_of(embedding: Embedding) -> npt.NDArray[np.float64]:
    vector = embedding.embedding
    return (vector.view(np.int8) if vector.dtype == np.uint8 else vector).astype(np.float64)
