load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library", "weft_test")

package(default_visibility = later_folders())

# From a model's outputs to detections, classifications and numbers.
weft_library(
    name = "detection",
    srcs = glob([
        "*_calculator.cc",
        "*_calculators.cc",
    ]),
    hdrs = glob(["*.h"]),
    visibility = ["//visibility:public"],
    deps = [
        "//calculators/common:decoder_node",
        "//calculators/common:model_output",
        "//calculators/common:option_limits",
        "//calculators/common:ports",
        "//calculators/detection/proto:detection_label_id_to_text_calculator_proto",
        "//calculators/detection/proto:face_detection_proto",
        "//calculators/detection/proto:filter_detections_calculator_proto",
        "//calculators/detection/proto:image_to_model_input_calculator_proto",
        "//calculators/detection/proto:non_max_suppression_calculator_proto",
        "//calculators/detection/proto:ssd_anchors_calculator_proto",
        "//calculators/detection/proto:tensors_to_classification_calculator_proto",
        "//calculators/detection/proto:tensors_to_detections_calculator_proto",
        "//calculators/detection/proto:tensors_to_floats_calculator_proto",
        "//calculators/detection/proto:tensors_to_objects_calculator_proto",
        "//calculators/detection/proto:thresholding_calculator_proto",
        "//calculators/image:model_region",
        "//calculators/image:picture_ports",
        "//calculators/inference:read_model",
        "//calculators/region:relative_box",
        "//calculators/region/proto:options_proto",
        "//calculators/tensor/raster:runner",
        "//formats/proto:classification_proto",
        "//formats/proto:render_data_proto",
        "//framework/support",
        "//models/metadata:describe_model",
    ],
)

weft_test(
    name = "detection_test",
    srcs = ["detection_test.cc"],
    deps = [
        ":detection",
        "//formats/testing:tensors",
        "//framework/testing:harness",
        "//framework/testing:status_matchers",
    ],
)
