# What a program loads and runs graphs with.

load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library")

package(default_visibility = later_folders())

weft_library(
    name = "calculator_graph",
    srcs = ["calculator_graph.cc"],
    hdrs = ["//framework:calculator_graph.h"],
    deps = [
        "//framework/config",
        "//framework/runtime",
    ],
)

weft_library(
    name = "graph_path",
    srcs = ["graph_path.cc"],
    hdrs = ["//framework:graph_path.h"],
    deps = [
        ":calculator_graph",
        "//framework/config",
    ],
)
