"""Rectangles, which may be rotated. A normalized one is in fractions of the picture."""

from weft._message import message_class

Rect = message_class("mediapipe.Rect")
NormalizedRect = message_class("mediapipe.NormalizedRect")
