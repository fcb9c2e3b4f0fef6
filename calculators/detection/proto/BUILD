# Options, under MediaPipe's package, field numbers and import paths where it has them.

load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_proto_library")

package(default_visibility = later_folders())

[weft_proto_library(
    name = name + "_proto",
    srcs = [name + ".proto"],
    import_dir = import_dir,
    deps = ["//framework/proto:calculator_proto"] + deps,
) for name, import_dir, deps in [
    ("detection_label_id_to_text_calculator", "mediapipe/calculators/util", [":label_map_proto"]),
    ("face_detection", "mediapipe/modules/face_detection", ["//calculators/image/proto:gpu_origin_proto", "//calculators/inference/proto:inference_calculator_proto"]),
    ("filter_detections_calculator", "mediapipe/calculators/util", []),
    ("image_to_model_input_calculator", "weft/calculators/detection", []),
    ("label_map", "mediapipe/util", []),
    ("non_max_suppression_calculator", "mediapipe/calculators/util", []),
    ("ssd_anchors_calculator", "mediapipe/calculators/tflite", ["//formats/proto:anchor_proto"]),
    ("tensors_to_classification_calculator", "mediapipe/calculators/tensor", [":label_map_proto"]),
    ("tensors_to_detections_calculator", "mediapipe/calculators/tensor", []),
    ("tensors_to_floats_calculator", "mediapipe/calculators/tensor", []),
    ("tensors_to_objects_calculator", "weft/calculators/detection", [":tensors_to_detections_calculator_proto"]),
    ("thresholding_calculator", "mediapipe/calculators/util", []),
]]
