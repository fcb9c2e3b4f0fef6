load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library", "weft_proto_library", "weft_test")

package(default_visibility = later_folders())

weft_proto_library(
    name = "kernel_calculator_proto",
    srcs = ["kernel_calculator.proto"],
    deps = ["//calculators/tensor/raster:raster_calculator_proto"],
)

weft_library(
    name = "kernel",
    srcs = ["kernel_calculator.cc"],
    visibility = ["//visibility:public"],
    deps = [
        ":kernel_calculator_proto",
        "//calculators/tensor/copy:placement",
        "//calculators/tensor/raster:options",
        "//formats/images:image",
        "//framework/authoring:calculator",
        "//gpu/api:gpu_service",
        "//gpu/element:element_kernel",
    ],
)

weft_test(
    name = "kernel_calculator_test",
    srcs = ["kernel_calculator_test.cc"],
    shard_count = 2,  # One for each API.
    deps = [
        ":kernel",
        "//calculators/tensor/copy",
        "//calculators/tensor/raster",
        "//formats/images:gpu_buffer",
        "//formats/raster/testing:random_case",
        "//formats/testing:tensors",
        "//framework/embedding:calculator_graph",
        "//framework/testing:status_matchers",
    ],
)
