load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library", "weft_proto_library")

package(default_visibility = later_folders())

weft_proto_library(
    name = "options_proto",
    srcs = ["options.proto"],
    deps = [
        "//calculators/inference/proto:inference_calculator_proto",
        "//calculators/landmark/proto:decoding_proto",
        "//calculators/tensor/convert:tensor_converter_calculator_proto",
    ],
)

# MediaPipe's older TfLite nodes, each a front on its newer twin. Tested through the command, in
# tests/tflite_nodes_test.py.
weft_library(
    name = "tflite",
    srcs = [
        "adapters.cc",
        "fronts.cc",
        "segmentation_calculator.cc",
    ],
    hdrs = ["expansion.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":options_proto",
        "//calculators/common:option_limits",
        "//calculators/core",
        "//calculators/core/proto:options_proto",
        "//calculators/detection",
        "//calculators/detection/proto:tensors_to_classification_calculator_proto",
        "//calculators/detection/proto:tensors_to_detections_calculator_proto",
        "//calculators/image:picture_ports",
        "//calculators/inference",
        "//calculators/landmark",
        "//calculators/tensor/convert",
        "//calculators/tensor/raster:runner",
        "//formats/proto:anchor_proto",
        "//formats/proto:classification_proto",
        "//formats/proto:detection_proto",
        "//formats/proto:landmark_proto",
        "//framework/config",
        "//models/tflite:signature",
    ],
)
