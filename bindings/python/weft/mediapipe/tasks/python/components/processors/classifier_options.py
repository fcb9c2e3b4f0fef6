"""Which classes a classifier or a detector gives."""

from dataclasses import dataclass


@dataclass
class ClassifierOptions:
    """Which classes to give.

    Attributes:
        display_names_locale: The language of the display names, if the model has any.
        max_results: The most results to give, the likeliest first. None or a negative number means
            all, and 0 is refused.
        score_threshold: A result with a lower score is left out. If it is None, the model's
            metadata decides.
        category_allowlist: If there are any, only the classes with these names are given.
        category_denylist: The classes with these names are left out. It excludes the allowlist.
    """

    display_names_locale: str | None = None
    max_results: int | None = None
    score_threshold: float | None = None
    category_allowlist: list[str] | None = None
    category_denylist: list[str] | None = None
