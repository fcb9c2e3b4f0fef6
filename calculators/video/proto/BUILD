# Options, under MediaPipe's package, field numbers and import paths.

load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_proto_library")

package(default_visibility = later_folders())

weft_proto_library(
    name = "options_proto",
    srcs = glob(["*.proto"]),
    import_dir = "mediapipe/calculators/video",
    deps = ["//framework/proto:calculator_proto"],
)
