load("//third_party:build_defs.bzl", "weft_library", "weft_test")

package(default_visibility = ["//:from_gpu"])

weft_library(
    name = "gpu_service",
    hdrs = ["gpu_service.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":gpu",
        "//framework:graph_service",
    ],
)

weft_library(
    name = "gpu",
    srcs = ["gpu.cc"],
    hdrs = ["gpu.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":device",
        ":survey",
        "//gpu/cl:cl_driver",
        "//gpu/gl:gl_driver",
    ],
)

weft_library(
    name = "device_info",
    srcs = ["device_info.cc"],
    hdrs = ["device_info.h"],
    visibility = ["//visibility:public"],
)

weft_library(
    name = "driver",
    hdrs = ["driver.h"],
    deps = [
        ":device_info",
        "//formats:storage",
    ],
)

weft_library(
    name = "device",
    srcs = [
        "device.cc",
        "staging.cc",
    ],
    hdrs = [
        "device.h",
        "staging.h",
    ],
    deps = [
        ":driver",
        "//formats:pool",
        "//formats:tensor",
    ],
)

weft_library(
    name = "survey",
    srcs = ["survey.cc"],
    hdrs = ["survey.h"],
    visibility = ["//visibility:private"],
    deps = [":driver"],
)

weft_library(
    name = "task_thread",
    srcs = ["task_thread.cc"],
    hdrs = ["task_thread.h"],
    deps = ["//framework:status"],
)

weft_test(
    name = "gpu_test",
    srcs = ["gpu_test.cc"],
    deps = [
        ":gpu",
        ":survey",
        "//formats/testing:storage_contract",
        "//gpu/kernel",
    ],
)
