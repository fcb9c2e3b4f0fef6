load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library", "weft_proto_library")

package(default_visibility = later_folders())

weft_proto_library(
    name = "tensors_to_embeddings_calculator_proto",
    srcs = ["tensors_to_embeddings_calculator.proto"],
)

# From a model's outputs to embeddings. Tested through the command, in tests/masks_test.py.
weft_library(
    name = "embedding",
    srcs = ["tensors_to_embeddings_calculator.cc"],
    visibility = ["//visibility:public"],
    deps = [
        ":tensors_to_embeddings_calculator_proto",
        "//calculators/common:decoder_node",
        "//calculators/common:model_output",
    ],
)
