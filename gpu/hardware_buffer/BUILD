# Android's AHardwareBuffer as a storage. Every platform builds it, and finds the functions at run time.

load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library")

package(default_visibility = later_folders())

weft_library(
    name = "ndk_types",
    hdrs = ["ndk_types.h"],
)

weft_library(
    name = "hardware_buffer",
    srcs = glob(["*.cc"]),
    hdrs = glob(
        ["*.h"],
        exclude = ["ndk_types.h"],
    ),
    linkopts = ["-ldl"],
    deps = [
        ":ndk_types",
        "//formats/images:yuv",
        "//gpu/storage:storages",
    ],
)
