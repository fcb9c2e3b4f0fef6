load("//third_party:build_defs.bzl", "weft_library")

weft_library(
    name = "executor",
    hdrs = ["executor.h"],
    visibility = ["//:from_gpu"],
    deps = [
        "//formats:tensor",
        "//formats/raster:plan",
        "//gpu:device",
    ],
)
