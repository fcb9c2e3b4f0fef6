load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library")

package(default_visibility = later_folders())

weft_library(
    name = "storages",
    srcs = [
        "bundle.cc",
        "device_allocation.cc",
        "repacker.cc",
        "storages.cc",
        "yuv_kernel.cc",
    ],
    hdrs = [
        "bundle.h",
        "device_allocation.h",
        "repacker.h",
        "storages.h",
        "yuv_kernel.h",
    ],
    deps = [
        "//formats/memory:packing",
        "//formats/memory:tensor",
        "//gpu/kernel",
        "//gpu/raster:device_plan",
    ],
)

weft_library(
    name = "downloads",
    srcs = ["downloads.cc"],
    hdrs = ["downloads.h"],
    deps = [
        ":storages",
        "//framework/threads:spin",
    ],
)

weft_library(
    name = "raster_executor",
    srcs = ["raster_executor.cc"],
    hdrs = ["raster_executor.h"],
    deps = [
        ":storages",
        "//gpu/raster:device_plan",
    ],
)
