load("//third_party:build_defs.bzl", "weft_library")

package(
    default_testonly = True,
    default_visibility = ["//:from_formats"],
)

weft_library(
    name = "naive",
    srcs = ["naive.cc"],
    hdrs = ["naive.h"],
    deps = [
        "//formats:tensor",
        "//formats/raster:plan",
    ],
)

weft_library(
    name = "random_case",
    srcs = ["random_case.cc"],
    hdrs = ["random_case.h"],
    deps = [":naive"],
)
