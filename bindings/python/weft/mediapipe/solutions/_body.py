"""The settings and the results of graphs/pose.pbtxt, which Pose and Holistic both run."""

from typing import Any

from ._solution import MODELS, choose, mask_of, tracker_options

_OTHER_MODELS = "https://storage.googleapis.com/mediapipe-assets"


def _users_model(size: str) -> str:
    from weft._fetch import default_cache  # It is slow to import, and seldom needed.

    path = default_cache() / "models" / MODELS / f"pose_landmark/pose_landmark_{size}.tflite"
    if not path.is_file():
        raise FileNotFoundError(
            f"Weft does not download the {size} pose model. "
            f"Save {_OTHER_MODELS}/{path.name} as {path}, or use model_complexity=1"
        )
    return str(path)


def body_settings(
    static_image_mode: bool,
    model_complexity: int,
    smooth_landmarks: bool,
    enable_segmentation: bool,
    min_detection_confidence: float,
    min_tracking_confidence: float,
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Gives the graph's options and its side packets."""
    options = tracker_options("poses", min_detection_confidence, min_tracking_confidence)
    if size := choose("model_complexity", model_complexity, ["lite", None, "heavy"]):
        options["poses.landmarks.model_path"] = _users_model(size)
    # MediaPipe's solution refines over 9 cells, although its graph files and its tasks use 7.
    options["RefineLandmarksFromHeatmapCalculator.kernel_size"] = 9
    unused_filters = ["steady_visibility", "steady_world"]  # The graph has its own instead.
    if static_image_mode or not smooth_landmarks:
        unused_filters += ["steady", "lasting_visibility", "lasting_world"]
    options |= {f"{node}.no_filter": {} for node in unused_filters}
    return options, {"tracks": not static_image_mode, "with_mask": bool(enable_segmentation)}


def body_results(outputs: dict[str, Any]) -> dict[str, Any]:
    """Gives the graph's outputs in MediaPipe's form, in which a pose has no `presence`."""
    for pose in outputs["pose_landmarks"], outputs["pose_world_landmarks"]:
        for landmark in pose.landmark if pose else []:
            landmark.ClearField("presence")
    mask = outputs["segmentation_mask"]
    return outputs | {"segmentation_mask": None if mask is None else mask_of(mask)}
