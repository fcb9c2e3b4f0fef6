"""Options that several tasks share."""

from .classifier_options import ClassifierOptions

__all__ = ["ClassifierOptions"]
