# What calculators of several kinds share.

load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library")

package(default_visibility = later_folders(within = "calculators/"))

weft_library(
    name = "ports",
    srcs = ["ports.cc"],
    hdrs = ["ports.h"],
    deps = ["//framework/authoring:calculator"],
)

weft_library(
    name = "option_limits",
    srcs = ["option_limits.cc"],
    hdrs = ["option_limits.h"],
    deps = ["//framework/authoring:calculator"],
)

weft_library(
    name = "read_resource",
    hdrs = ["read_resource.h"],
    deps = ["//framework/authoring:calculator"],
)

weft_library(
    name = "readback",
    srcs = ["readback.cc"],
    hdrs = ["readback.h"],
    deps = [
        "//framework/authoring:calculator",
        "//gpu/storage:downloads",
    ],
)

weft_library(
    name = "decoder_node",
    hdrs = ["decoder_node.h"],
    deps = [":readback"],
)

weft_library(
    name = "model_output",
    hdrs = ["model_output.h"],
    deps = [
        "//formats/images:image",
        "//formats/raster:element",
    ],
)
