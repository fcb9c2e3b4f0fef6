load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library", "weft_proto_library")

package(default_visibility = later_folders())

weft_proto_library(
    name = "options_proto",
    srcs = ["roi_tracking_calculator.proto"],
    import_dir = "mediapipe/modules/holistic_landmark/calculators",
    deps = ["//framework/proto:calculator_proto"],
)

# Follows a person's face and hands from their pose.
weft_library(
    name = "holistic",
    srcs = ["holistic_calculators.cc"],
    visibility = ["//visibility:public"],
    deps = [
        ":options_proto",
        "//calculators/common:option_limits",
        "//calculators/region:rects",
        "//formats/proto:landmark_proto",
    ],
)
