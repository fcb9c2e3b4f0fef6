load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library", "weft_proto_library")

package(default_visibility = later_folders())

weft_proto_library(
    name = "onnx_file_proto",
    srcs = ["onnx_file.proto"],
    visibility = ["//visibility:private"],
)

weft_library(
    name = "read_onnx",
    srcs = [
        "node.cc",
        "operators.cc",
        "picture_operators.cc",
        "read_onnx.cc",
        "resize.cc",
        "tensors.cc",
    ],
    hdrs = [
        "node.h",
        "operators.h",
        "picture_operators.h",
        "read_onnx.h",
        "tensors.h",
    ],
    deps = [
        ":onnx_file_proto",
        "//models:model_source",
        "//models/network:composites",
    ],
)
