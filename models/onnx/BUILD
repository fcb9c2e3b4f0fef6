load("//third_party:build_defs.bzl", "NO_FMA", "weft_library", "weft_proto_library")

package(default_visibility = ["//:from_models"])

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
    copts = NO_FMA,
    deps = [
        ":onnx_file_proto",
        "//models:model_source",
        "//models/network:composites",
    ],
)
