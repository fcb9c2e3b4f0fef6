load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library")

package(default_visibility = later_folders())

weft_library(
    name = "model",
    hdrs = ["model.h"],
    deps = ["//formats/memory:tensor"],
)

weft_library(
    name = "engine_library",
    srcs = ["engine_library.cc"],
    hdrs = ["engine_library.h"],
    linkopts = ["-ldl"],
    deps = [
        "//framework/support:cache_folder",
        "//framework/support:platform",
        "//framework/support:status",
    ],
)

weft_library(
    name = "model_source",
    hdrs = ["model_source.h"],
    deps = [
        ":model",
        "//models/network",
    ],
)
