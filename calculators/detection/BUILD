load("//third_party:build_defs.bzl", "weft_library", "weft_test")

# From a model's outputs to detections, classifications and numbers.
weft_library(
    name = "detection",
    srcs = glob(["*_calculator.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//visibility:public"],
    deps = [
        "//calculators/detection/proto:face_detection_proto",
        "//calculators/detection/proto:non_max_suppression_calculator_proto",
        "//calculators/detection/proto:ssd_anchors_calculator_proto",
        "//calculators/detection/proto:tensors_to_classification_calculator_proto",
        "//calculators/detection/proto:tensors_to_detections_calculator_proto",
        "//calculators/detection/proto:tensors_to_floats_calculator_proto",
        "//calculators/inference:read_resource",
        "//formats:image",
        "//formats/proto:classification_proto",
        "//formats/proto:detection_proto",
        "//framework:calculator",
    ],
)

weft_test(
    name = "detection_test",
    srcs = ["detection_test.cc"],
    copts = ["-O0"],
    deps = [
        ":detection",
        "//framework/testing:harness",
        "//framework/testing:status_matchers",
    ],
)
