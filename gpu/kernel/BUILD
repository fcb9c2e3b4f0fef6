load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library")

package(default_visibility = later_folders())

weft_library(
    name = "kernel",
    srcs = [
        "accessors.cc",
        "kernel.cc",
    ],
    hdrs = [
        "accessors.h",
        "kernel.h",
    ],
    deps = [
        "//framework/threads:workers",
        "//gpu/device",
        "//gpu/driver:lanes",
    ],
)

weft_library(
    name = "convert_text",
    srcs = ["convert_text.cc"],
    hdrs = ["convert_text.h"],
    deps = ["//formats/raster:plan"],
)
