"""MediaPipe's modules of messages. Each type is a subclass of `weft.Message`."""

from . import classification_pb2, detection_pb2, landmark_pb2, location_data_pb2, rect_pb2

__all__ = ["classification_pb2", "detection_pb2", "landmark_pb2", "location_data_pb2", "rect_pb2"]
