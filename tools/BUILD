# The weft command. Each subcommand has a folder.

load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_binary", "weft_library")

package(default_visibility = later_folders())

exports_files(
    ["fetch.py"],
    visibility = later_folders(),
)

# Self-contained. The SDK has another, which links libweft.so.
weft_binary(
    name = "weft",
    visibility = ["//visibility:public"],
    deps = [
        ":main",
        "//:plugin_host",
    ],
)

weft_library(
    name = "main",
    srcs = ["main.cc"],
    deps = [
        "//media/io:file_system",
        "//media/pictures",
        "//models/onnxruntime",
        "//third_party:cli11",
        "//tools/check",
        "//tools/describe",
        "//tools/draw",
        "//tools/model",
        "//tools/run",
    ],
)
