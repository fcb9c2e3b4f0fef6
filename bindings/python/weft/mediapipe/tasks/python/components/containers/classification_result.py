"""What a classifier gives."""

from dataclasses import dataclass

from .category import Category


@dataclass
class Classifications:
    """The classes of one head, which is an output of the model. The likeliest is first."""

    categories: list[Category]
    head_index: int
    head_name: str | None = None


@dataclass
class ClassificationResult:
    """The classes of each head."""

    classifications: list[Classifications]
    timestamp_ms: int | None = None
