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
        ":lanes",
        "//gpu:device",
    ],
)

weft_library(
    name = "lanes",
    hdrs = ["lanes.h"],
)

weft_library(
    name = "convert_text",
    srcs = ["convert_text.cc"],
    hdrs = ["convert_text.h"],
    deps = ["//formats/raster:plan"],
)

weft_library(
    name = "element_kernel",
    srcs = [
        "addressing.cc",
        "element_kernel.cc",
        "element_runner.cc",
        "element_text.cc",
        "loop_guard.cc",
        "remainders.cc",
    ],
    hdrs = [
        "addressing.h",
        "element_kernel.h",
        "element_runner.h",
        "element_text.h",
        "loop_guard.h",
        "remainders.h",
    ],
    deps = [
        ":convert_text",
        ":kernel",
        "//formats/raster:element",
        "//gpu:storages",
    ],
)
