load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library")

package(default_visibility = later_folders(within = "gpu/"))

weft_library(
    name = "device_plan",
    srcs = ["device_plan.cc"],
    hdrs = ["device_plan.h"],
    deps = [":batches"],
)

weft_library(
    name = "batches",
    srcs = [
        "batches.cc",
        "records.cc",
        "shuffle_recipes.cc",
        "shuffle_tiles.cc",
        "shuffles.cc",
        "texels.cc",
        "widen.cc",
        "windows.cc",
    ],
    hdrs = [
        "batches.h",
        "records.h",
        "shuffle_recipes.h",
        "shuffle_tiles.h",
        "shuffles.h",
        "texels.h",
        "widen.h",
        "windows.h",
    ],
    deps = [
        ":kernels",
        "//formats/raster:cells",
        "//formats/raster:tiles",
    ],
)

weft_library(
    name = "kernels",
    srcs = [
        "kernel_parts.cc",
        "kernels.cc",
        "shuffle_kernel.cc",
    ],
    hdrs = [
        "kernel_parts.h",
        "kernels.h",
        "shuffle_kernel.h",
    ],
    deps = [
        "//gpu/kernel",
        "//gpu/kernel:convert_text",
    ],
)
