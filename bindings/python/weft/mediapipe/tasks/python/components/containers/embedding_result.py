"""What an embedder gives."""

from dataclasses import dataclass
from typing import Any

import numpy.typing as npt


@dataclass
class Embedding:
    """The vector of one head, which is an output of the model.

    It is float64, or uint8 if it is quantised. As in MediaPipe, those bytes hold signed values,
    which `embedding.view(numpy.int8)` gives.
    """

    embedding: npt.NDArray[Any]
    head_index: int | None = None
    head_name: str | None = None


@dataclass
class EmbeddingResult:
    """The vector of each head."""

    embeddings: list[Embedding]
    timestamp_ms: int | None = None
