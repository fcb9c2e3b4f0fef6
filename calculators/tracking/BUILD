load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library", "weft_proto_library")

package(default_visibility = later_folders())

weft_proto_library(
    name = "options_proto",
    srcs = ["choose_regions_calculator.proto"],
)

weft_proto_library(
    name = "hold_regions_calculator_proto",
    srcs = ["hold_regions_calculator.proto"],
)

weft_proto_library(
    name = "looks_calculator_proto",
    srcs = ["looks_calculator.proto"],
)

# Tells subjects apart, within a frame and from one frame to the next.
weft_library(
    name = "tracking",
    srcs = glob(["*.cc"]),
    hdrs = ["look.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":hold_regions_calculator_proto",
        ":looks_calculator_proto",
        ":options_proto",
        "//calculators/common:option_limits",
        "//calculators/image:picture_ports",
        "//calculators/image:thumbnail",
        "//calculators/region:rects",
        "//formats/proto:classification_proto",
        "//formats/proto:landmark_proto",
    ],
)
