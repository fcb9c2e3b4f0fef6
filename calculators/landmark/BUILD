load("//third_party:build_defs.bzl", "NO_FMA", "weft_library", "weft_proto_library")

package(default_visibility = ["//visibility:public"])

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

# From a model's outputs to steady landmarks.
weft_library(
    name = "landmark",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = ["filters.h"],
    copts = NO_FMA,
    deps = [
        ":decoding_proto",
        ":options_proto",
        "//calculators/detection:model_output",
        "//calculators/region:rects",
        "//formats/proto:landmark_proto",
    ],
)
