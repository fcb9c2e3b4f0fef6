load("//third_party:build_defs.bzl", "weft_library")

package(default_visibility = ["//:from_gpu"])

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
        "//framework:workers",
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
