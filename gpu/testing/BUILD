load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library")

package(
    default_testonly = True,
    default_visibility = later_folders(),
)

weft_library(
    name = "simulated_driver",
    srcs = ["simulated_driver.cc"],
    hdrs = ["simulated_driver.h"],
    deps = ["//gpu/driver"],
)

weft_library(
    name = "raw_access",
    srcs = ["raw_access.cc"],
    hdrs = ["raw_access.h"],
    deps = [
        "//formats/testing:layouts",
        "//gpu/cl:cl_views",
        "//gpu/gl:gl_views",
        "//third_party:opencl_loader",
    ],
)

weft_library(
    name = "spy",
    srcs = ["spy.cc"],
    hdrs = ["spy.h"],
    linkopts = ["-rdynamic"],  # So that dlsym finds the OpenCL functions here.
    deps = [
        "//gpu/api:gpu",
        "//third_party:gtest",
        "//third_party:opencl_loader",
    ],
)

weft_library(
    name = "buffer_view",
    hdrs = ["buffer_view.h"],
    deps = ["//gpu/storage:storages"],
)
