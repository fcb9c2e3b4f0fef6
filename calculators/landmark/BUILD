load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library")

package(default_visibility = later_folders())

# From a model's outputs to steady landmarks.
weft_library(
    name = "landmark",
    srcs = ["filters.cc"] + glob([
        "*_calculator.cc",
        "*_calculators.cc",
    ]),
    hdrs = ["filters.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//calculators/common:decoder_node",
        "//calculators/common:model_output",
        "//calculators/common:option_limits",
        "//calculators/core:loop_calculators",
        "//calculators/detection/proto:thresholding_calculator_proto",
        "//calculators/landmark/proto:decoding_proto",
        "//calculators/landmark/proto:options_proto",
        "//calculators/region:rects",
        "//formats/proto:landmark_proto",
    ],
)
