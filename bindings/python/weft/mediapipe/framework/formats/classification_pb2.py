"""Classes with their scores, such as a hand's side."""

from weft._message import message_class

Classification = message_class("mediapipe.Classification")
ClassificationList = message_class("mediapipe.ClassificationList")
