# The core calculators' options, under MediaPipe's package, field numbers and import paths.

load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_proto_library")

package(default_visibility = later_folders())

weft_proto_library(
    name = "options_proto",
    srcs = glob(
        ["*_calculator.proto"],
        exclude = ["collection_has_min_size_calculator.proto"],
    ),
    import_dir = "mediapipe/calculators/core",
    deps = [
        "//formats/proto:classification_proto",
        "//formats/proto:landmark_proto",
        "//framework/proto:calculator_proto",
    ],
)

weft_proto_library(
    name = "collection_has_min_size_calculator_proto",
    srcs = ["collection_has_min_size_calculator.proto"],
    import_dir = "mediapipe/calculators/util",
    deps = ["//framework/proto:calculator_proto"],
)

weft_proto_library(
    name = "switch_container_proto",
    srcs = ["switch_container.proto"],
    import_dir = "mediapipe/framework/tool",
    deps = ["//framework/proto:calculator_proto"],
)
