# The image calculators' options, under MediaPipe's package, field numbers and import paths.

load("//third_party:build_defs.bzl", "weft_proto_library")

package(default_visibility = ["//visibility:public"])

weft_proto_library(
    name = "gpu_origin_proto",
    srcs = ["gpu_origin.proto"],
    import_dir = "mediapipe/gpu",
)
