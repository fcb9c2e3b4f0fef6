# Options, under MediaPipe's package, field numbers and import paths.

load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_proto_library")

package(default_visibility = later_folders())

DECODING = ["tensors_to_landmarks_calculator.proto"]

weft_proto_library(
    name = "decoding_proto",
    srcs = DECODING,
    import_dir = "mediapipe/calculators/tensor",
    deps = ["//framework/proto:calculator_proto"],
)

weft_proto_library(
    name = "options_proto",
    srcs = glob(
        ["*.proto"],
        exclude = DECODING,
    ),
    import_dir = "mediapipe/calculators/util",
    deps = ["//framework/proto:calculator_proto"],
)
