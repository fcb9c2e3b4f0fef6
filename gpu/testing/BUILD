load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_binary", "weft_library")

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

weft_library(
    name = "ordering_model",
    srcs = ["ordering_model.cc"],
    hdrs = ["ordering_model.h"],
    copts = ["-O0"],
    deps = [
        ":simulated_driver",
        "//formats/testing:tensors",
        "//framework/testing:status_matchers",
        "//gpu/api:gpu_view",
    ],
)

weft_library(
    name = "stand_in_headers",
    hdrs = [
        "android_stand_in.h",
        "stand_in_state.h",
    ],
    deps = ["//gpu/hardware_buffer:ndk_types"],
)

# Weft finds it by this name, once a program has linked or preloaded it.
weft_binary(
    name = "libandroid.so",
    srcs = [
        "libandroid/stand_in_gl.cc",
        "libandroid/stand_in_ndk.cc",
    ],
    copts = ["-O0"],
    linkopts = ["-Wl,-soname,libandroid.so"],
    linkshared = True,
    deps = [
        ":stand_in_headers",
        "//third_party:gles",
        "//third_party:jni",
    ],
)

cc_library(
    name = "android_stand_in",
    srcs = [":libandroid.so"],
    deps = [":stand_in_headers"],
)
