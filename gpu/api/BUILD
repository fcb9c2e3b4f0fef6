# Opening a device, and what the views of both APIs share.

load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library")

package(default_visibility = later_folders())

weft_library(
    name = "gpu",
    srcs = ["gpu.cc"],
    hdrs = ["//gpu:gpu.h"],
    deps = [
        "//framework/support:cache_folder",
        "//gpu/driver:device_choice",
        "//gpu/driver:hardware",
        "//gpu/driver/cl:cl_driver",
        "//gpu/driver/gl:gl_driver",
        "//gpu/storage:storages",
    ],
)

weft_library(
    name = "gpu_service",
    hdrs = ["//gpu:gpu_service.h"],
    deps = [
        ":gpu",
        "//framework/support:graph_service",
    ],
)

weft_library(
    name = "gpu_view",
    srcs = ["gpu_view.cc"],
    hdrs = ["//gpu:gpu_view.h"],
    deps = [
        "//formats/memory:wrap",
        "//gpu/storage:storages",
    ],
)
