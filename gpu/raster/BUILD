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
        "texels.cc",
        "windows.cc",
    ],
    hdrs = [
        "batches.h",
        "records.h",
        "texels.h",
        "windows.h",
    ],
    deps = [
        ":kernels",
        "//formats/raster:region",
    ],
)

weft_library(
    name = "kernels",
    srcs = ["kernels.cc"],
    hdrs = ["kernels.h"],
    deps = [
        "//gpu/kernel",
        "//gpu/kernel:convert_text",
    ],
)
