load("//third_party:build_defs.bzl", "weft_library")

package(default_visibility = ["//:from_models"])

weft_library(
    name = "onnxruntime",
    srcs = [
        "onnx_api.cc",
        "onnx_model.cc",
    ],
    hdrs = ["onnx_api.h"],
    deps = [
        "//formats:wrap",
        "//models:engine_library",
        "//models:model",
        "//models/cores",
    ],
)
