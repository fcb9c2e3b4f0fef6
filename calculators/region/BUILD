load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library")

package(default_visibility = later_folders())

weft_library(
    name = "solve",
    hdrs = ["solve.h"],
)

weft_library(
    name = "rects",
    hdrs = ["rects.h"],
    deps = [
        "//calculators/common:ports",
        "//formats/proto:rect_proto",
        "//formats/shapes:geometry",
    ],
)

# Regions of interest: finding them, adjusting them, and mapping results out of them.
weft_library(
    name = "region",
    srcs = glob([
        "*_calculator.cc",
        "*_calculators.cc",
    ]),
    visibility = ["//visibility:public"],
    deps = [
        ":rects",
        ":relative_box",
        ":solve",
        "//calculators/common:option_limits",
        "//calculators/region/proto:options_proto",
        "//formats/proto:landmark_proto",
    ],
)

weft_library(
    name = "relative_box",
    hdrs = ["relative_box.h"],
    deps = [
        "//formats/proto:detection_proto",
        "//formats/shapes:geometry",
        "//framework/support:status",
    ],
)
