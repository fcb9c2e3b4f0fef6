load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library", "weft_proto_library", "weft_test")

package(default_visibility = later_folders())

weft_proto_library(
    name = "raster_calculator_proto",
    srcs = ["raster_calculator.proto"],
    deps = ["//calculators/tensor/copy:copy_to_gpu_calculator_proto"],
)

weft_proto_library(
    name = "fused_rasters_proto",
    srcs = ["fused_rasters.proto"],
    deps = [":raster_calculator_proto"],
)

weft_library(
    name = "options",
    srcs = ["options.cc"],
    hdrs = ["options.h"],
    deps = [
        ":raster_calculator_proto",
        "//formats/raster:plan",
    ],
)

weft_library(
    name = "runner",
    srcs = ["runner.cc"],
    hdrs = ["runner.h"],
    deps = [
        "//formats/memory:cpu_executor",
        "//formats/raster:planner",
        "//framework/support:mutex",
        "//gpu/storage:raster_executor",
    ],
)

weft_library(
    name = "raster",
    srcs = [
        "fuse_nodes.cc",
        "raster_calculator.cc",
    ],
    visibility = ["//visibility:public"],
    deps = [
        ":fused_rasters_proto",
        ":options",
        ":runner",
        "//calculators/tensor/copy:placement",
        "//formats/images:image",
        "//framework/authoring:calculator",
        "//framework/config",
        "//gpu/api:gpu_service",
    ],
)

weft_test(
    name = "raster_calculator_test",
    srcs = glob(["*_test.cc"]),
    deps = [
        ":raster",
        "//calculators/tensor/copy",
        "//formats/raster/testing:random_case",
        "//formats/testing:tensors",
        "//framework/testing:calculator_runner",
        "//framework/testing:status_matchers",
        "//gpu/testing:spy",
    ],
)
