load("//third_party:build_defs.bzl", "NO_FMA", "weft_library", "weft_test")

package(default_visibility = ["//calculators:__subpackages__"])

weft_library(
    name = "relative_box",
    hdrs = ["relative_box.h"],
    deps = [
        "//calculators/region:geometry",
        "//formats/proto:detection_proto",
    ],
)

weft_library(
    name = "model_output",
    hdrs = ["model_output.h"],
    deps = ["//formats:image"],
)

weft_library(
    name = "decoder_node",
    hdrs = ["decoder_node.h"],
    deps = ["//calculators:readback"],
)

# From a model's outputs to detections, classifications and numbers.
weft_library(
    name = "detection",
    srcs = glob(["*_calculator.cc"]) + ["label_file.cc"],
    hdrs = [
        "class_filter.h",
        "label_file.h",
    ],
    copts = NO_FMA,
    visibility = ["//visibility:public"],
    deps = [
        ":decoder_node",
        ":model_output",
        ":relative_box",
        "//calculators:option_limits",
        "//calculators:ports",
        "//calculators/detection/proto:face_detection_proto",
        "//calculators/detection/proto:non_max_suppression_calculator_proto",
        "//calculators/detection/proto:ssd_anchors_calculator_proto",
        "//calculators/detection/proto:tensors_to_classification_calculator_proto",
        "//calculators/detection/proto:tensors_to_detections_calculator_proto",
        "//calculators/detection/proto:tensors_to_floats_calculator_proto",
        "//calculators/detection/proto:thresholding_calculator_proto",
        "//calculators/inference:read_resource",
        "//formats/proto:classification_proto",
        "//framework:support",
    ],
)

weft_test(
    name = "detection_test",
    srcs = ["detection_test.cc"],
    copts = ["-O0"],
    deps = [
        ":detection",
        "//formats/testing:tensors",
        "//framework/testing:harness",
        "//framework/testing:status_matchers",
    ],
)
