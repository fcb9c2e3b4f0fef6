load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library")

package(default_visibility = later_folders(within = "gpu/"))

weft_library(
    name = "cl_driver",
    srcs = ["cl_driver.cc"],
    hdrs = [
        "cl_driver.h",
        "signal_guard.h",
    ],
    deps = [":cl_command_queue"],
)

weft_library(
    name = "cl_command_queue",
    srcs = [
        "cl_api.cc",
        "cl_command_queue.cc",
    ],
    hdrs = [
        "cl_api.h",
        "cl_command_queue.h",
        "cl_objects.h",
    ],
    deps = [
        "//framework/support:platform",
        "//gpu/driver",
        "//third_party:opencl",
    ],
)
