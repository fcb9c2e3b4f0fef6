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
        ":storages",
        ":survey",
        "//framework:cache_folder",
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
    srcs = [
        "fence.cc",
        "queue.cc",
        "stopwatch.cc",
    ],
    hdrs = [
        "driver.h",
        "fence.h",
        "stopwatch.h",
    ],
    deps = [
        ":device_info",
        ":task_thread",
        "//formats:storage",
        "//framework:tracer",
    ],
)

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
        ":driver",
        ":task_thread",
        "//formats:pool",
        "//framework:support",
    ],
)

weft_library(
    name = "storages",
    srcs = ["storages.cc"],
    hdrs = ["storages.h"],
    deps = [
        "//formats:packing",
        "//formats:tensor",
        "//gpu/raster:device_plan",
    ],
)

weft_library(
    name = "gpu_view",
    srcs = ["gpu_view.cc"],
    hdrs = ["gpu_view.h"],
    visibility = ["//gpu:__subpackages__"],
    deps = [
        ":storages",
        "//formats:wrap",
    ],
)

weft_library(
    name = "survey",
    srcs = ["survey.cc"],
    hdrs = ["survey.h"],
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
    srcs = [
        "gpu_test.cc",
        "limits_test.cc",
        "storages_test.cc",
        "views_test.cc",
    ],
    copts = ["-O0"],
    shard_count = 2,
    deps = [
        ":gpu",
        ":survey",
        "//formats/raster:planner",
        "//formats/raster/testing:random_case",
        "//formats/testing:storage_contract",
        "//gpu/kernel",
        "//gpu/kernel:element_kernel",
        "//gpu/raster:executor",
        "//gpu/testing:buffer_view",
        "//gpu/testing:raw_access",
        "//gpu/testing:spy",
    ],
)

# Loads no driver, so that it suits the sanitizers.
weft_test(
    name = "ordering_test",
    srcs = ["ordering_test.cc"],
    copts = ["-O0"],
    deps = [
        ":gpu_view",
        ":survey",
        "//formats/testing:tensors",
        "//framework/testing:status_matchers",
        "//gpu/testing:simulated_driver",
    ],
)
