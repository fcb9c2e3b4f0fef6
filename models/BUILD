load("//third_party:build_defs.bzl", "weft_library")

package(default_visibility = ["//:from_models"])

weft_library(
    name = "model",
    hdrs = ["model.h"],
    deps = ["//formats:tensor"],
)

weft_library(
    name = "engine_library",
    srcs = ["engine_library.cc"],
    hdrs = ["engine_library.h"],
    linkopts = ["-ldl"],
    visibility = ["//models:__subpackages__"],
    deps = [
        "//framework:cache_folder",
        "//framework:platform",
        "//framework:status",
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
