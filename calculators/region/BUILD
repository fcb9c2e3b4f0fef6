load("//third_party:build_defs.bzl", "NO_FMA", "weft_library", "weft_proto_library")

package(default_visibility = ["//calculators:__subpackages__"])

weft_proto_library(
    name = "options_proto",
    srcs = glob(["*.proto"]),
    import_dir = "mediapipe/calculators/util",
    visibility = ["//visibility:public"],
    deps = ["//framework/proto:calculator_proto"],
)

# For //calculators/landmark:landmark_test.
exports_files(["region_test.cc"])

weft_library(
    name = "geometry",
    hdrs = ["solve.h"],
    deps = ["//formats:geometry"],
)

weft_library(
    name = "rects",
    hdrs = ["rects.h"],
    deps = [
        ":geometry",
        "//calculators:ports",
        "//formats/proto:rect_proto",
    ],
)

# Regions of interest: finding them, adjusting them, and mapping results out of them.
weft_library(
    name = "region",
    srcs = glob([
        "*_calculator.cc",
        "*_calculators.cc",
    ]),
    copts = NO_FMA,
    visibility = ["//visibility:public"],
    deps = [
        ":options_proto",
        ":rects",
        "//calculators:option_limits",
        "//calculators/detection:relative_box",
        "//formats/proto:landmark_proto",
    ],
)
