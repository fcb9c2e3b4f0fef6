load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library")

package(default_visibility = later_folders())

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
        "//formats/raster:element",
        "//gpu/kernel",
        "//gpu/kernel:convert_text",
        "//gpu/storage:storages",
    ],
)
