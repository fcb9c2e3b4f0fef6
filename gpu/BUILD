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
        "//framework:cache_folder",
        "//gpu/driver:hardware",
        "//gpu/driver:survey",
        "//gpu/driver/cl:cl_driver",
        "//gpu/driver/gl:gl_driver",
        "//gpu/storage:storages",
    ],
)

weft_library(
    name = "device_info",
    srcs = ["device_info.cc"],
    hdrs = ["device_info.h"],
    visibility = ["//visibility:public"],
)

weft_library(
    name = "gpu_view",
    srcs = ["gpu_view.cc"],
    hdrs = ["gpu_view.h"],
    visibility = ["//gpu:__subpackages__"],
    deps = [
        "//formats:wrap",
        "//gpu/storage:storages",
    ],
)

weft_test(
    name = "gpu_test",
    srcs = [
        "gpu_test.cc",
        "limits_test.cc",
        "shared_fence_test.cc",
        "storages_test.cc",
        "views_test.cc",
    ],
    copts = ["-O0"],
    shard_count = 2,
    deps = [
        ":gpu",
        "//formats/raster:planner",
        "//formats/raster/testing:random_case",
        "//formats/testing:storage_contract",
        "//gpu/driver:survey",
        "//gpu/element:element_kernel",
        "//gpu/kernel",
        "//gpu/storage:raster_executor",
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
        "//formats/testing:tensors",
        "//framework/testing:status_matchers",
        "//gpu/driver:survey",
        "//gpu/testing:simulated_driver",
    ],
)
