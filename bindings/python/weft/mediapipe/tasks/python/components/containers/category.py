"""A class that a model gives."""

from dataclasses import dataclass


@dataclass
class Category:
    """A class and its score. `display_name` is in the options' language, if the model has that."""

    index: int | None = None
    score: float | None = None
    display_name: str | None = None
    category_name: str | None = None
