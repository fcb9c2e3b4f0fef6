load("//third_party:build_defs.bzl", "weft_binary", "weft_library")

package(default_testonly = True)

weft_library(
    name = "plain_copy",
    srcs = ["plain_copy.cc"],
    hdrs = ["plain_copy.h"],
    deps = [
        "//formats:tensor",
        "//gpu:device",
        "//gpu/kernel",
    ],
)

weft_library(
    name = "raster_cases",
    srcs = ["raster_cases.cc"],
    hdrs = ["raster_cases.h"],
    deps = ["//formats/raster:plan"],
)

weft_binary(
    name = "raster_benchmark",
    srcs = ["raster_benchmark.cc"],
    deps = [
        ":plain_copy",
        ":raster_cases",
        "//calculators/tensor/raster:runner",
        "//formats/raster/testing:random_case",
        "//gpu",
        "//third_party:benchmark",
    ],
)
