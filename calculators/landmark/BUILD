load("//third_party:build_defs.bzl", "NO_FMA", "weft_library", "weft_proto_library", "weft_test")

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
    srcs = ["filters.cc"] + glob([
        "*_calculator.cc",
        "*_calculators.cc",
    ]),
    hdrs = ["filters.h"],
    copts = NO_FMA,
    deps = [
        ":decoding_proto",
        ":options_proto",
        "//calculators:option_limits",
        "//calculators/core:loop_calculators",
        "//calculators/detection:decoder_node",
        "//calculators/detection:model_output",
        "//calculators/detection/proto:thresholding_calculator_proto",
        "//calculators/region:rects",
        "//formats/proto:landmark_proto",
    ],
)

weft_library(
    name = "node_under_test",
    testonly = True,
    srcs = ["node_under_test.cc"],
    hdrs = ["node_under_test.h"],
    copts = ["-O0"],
    visibility = ["//visibility:private"],
    deps = [
        "//calculators:ports",
        "//formats:image",
        "//formats/proto:message_types",
        "//framework/testing:harness",
        "//framework/testing:status_matchers",
    ],
)

weft_test(
    name = "landmark_test",
    srcs = [
        "landmark_test.cc",
        "//calculators/annotation:render_data_test.cc",
        "//calculators/region:region_test.cc",
    ],
    copts = ["-O0"],
    deps = [
        ":landmark",
        ":node_under_test",
        "//calculators/annotation",
        "//calculators/detection",
        "//calculators/region",
    ],
)
