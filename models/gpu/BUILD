load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library", "weft_test")

package(default_visibility = later_folders())

# From a network to kernel text. It needs no GPU.
weft_library(
    name = "compiler",
    srcs = [
        "conv_text.cc",
        "fuse.cc",
        "generate.cc",
        "kernel_writer.cc",
        "layout_text.cc",
        "operator_text.cc",
        "schedule.cc",
        "stage_text.cc",
        "text.cc",
        "tiling.cc",
    ],
    hdrs = [
        "conv_text.h",
        "fuse.h",
        "generate.h",
        "kernel_plan.h",
        "kernel_writer.h",
        "layout_text.h",
        "operator_text.h",
        "schedule.h",
        "stage_text.h",
        "target.h",
        "text.h",
        "tiling.h",
        "weights.h",
    ],
    copts = ["-O1"],  # It mostly joins strings, and so compiles in half the time.
    deps = [
        "//formats/shapes:element_type",
        "//models/network",
    ],
)

weft_library(
    name = "compiled_network",
    srcs = ["compiled_network.cc"],
    hdrs = [
        "compiled_network.h",
        "kernel_time.h",
    ],
    deps = [
        ":compiler",
        "//gpu/device:command_list",
        "//gpu/kernel",
        "//gpu/storage:storages",
    ],
)

weft_library(
    name = "random_network",
    testonly = True,
    srcs = ["random_network.cc"],
    hdrs = ["random_network.h"],
    copts = ["-O0"],
    deps = ["//models/network"],
)

weft_test(
    name = "compiler_test",
    srcs = ["compiler_test.cc"],
    shard_count = 2,  # The drivers' compilers take nearly all the time.
    deps = [
        ":compiled_network",
        ":random_network",
        "//gpu/api:gpu",
    ],
)
