load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library")

package(default_visibility = later_folders())

weft_library(
    name = "device",
    srcs = [
        "bus.cc",
        "device.cc",
        "program_cache.cc",
        "staging.cc",
    ],
    hdrs = [
        "bus.h",
        "device.h",
        "program_cache.h",
        "staging.h",
    ],
    deps = [
        "//formats/memory:pool",
        "//formats/raster:cpu_kernels",
        "//framework/support",
        "//framework/threads:workers",
        "//gpu/driver",
        "//gpu/driver:task_thread",
    ],
)

weft_library(
    name = "command_list",
    srcs = ["command_list.cc"],
    hdrs = ["command_list.h"],
    deps = [":device"],
)
