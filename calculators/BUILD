load("//third_party:build_defs.bzl", "weft_library")

package(default_visibility = ["//visibility:public"])

# Every built-in calculator.
cc_library(
    name = "calculators",
    deps = [
        ":portable",
        "//calculators/video",
    ],
)

# Those that do without FFmpeg, and so can go to Android.
cc_library(
    name = "portable",
    deps = [
        "//calculators/annotation",
        "//calculators/core",
        "//calculators/detection",
        "//calculators/image",
        "//calculators/inference",
        "//calculators/landmark",
        "//calculators/region",
        "//calculators/tensor/copy",
        "//calculators/tensor/kernel",
        "//calculators/tensor/raster",
    ],
)

weft_library(
    name = "ports",
    srcs = ["ports.cc"],
    hdrs = ["ports.h"],
    visibility = [":__subpackages__"],
    deps = ["//framework:calculator"],
)

weft_library(
    name = "option_limits",
    srcs = ["option_limits.cc"],
    hdrs = ["option_limits.h"],
    visibility = [":__subpackages__"],
    deps = ["//framework:calculator"],
)

weft_library(
    name = "readback",
    srcs = ["readback.cc"],
    hdrs = ["readback.h"],
    visibility = [":__subpackages__"],
    deps = [
        "//framework:calculator",
        "//gpu/storage:downloads",
    ],
)
