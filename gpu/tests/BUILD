# The tests of devices, storages, views and Raster on a GPU.

load("//third_party:build_defs.bzl", "weft_binary", "weft_test")

weft_test(
    name = "gpu_test",
    srcs = [
        "gpu_test.cc",
        "limits_test.cc",
        "shared_fence_test.cc",
        "storages_test.cc",
        "views_test.cc",
    ],
    shard_count = 2,
    deps = [
        "//formats/raster:planner",
        "//formats/raster/testing:random_case",
        "//formats/testing:storage_contract",
        "//gpu/api:gpu",
        "//gpu/driver:device_choice",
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
    deps = [
        "//gpu/driver:device_choice",
        "//gpu/testing:ordering_model",
    ],
)

# Apart, since its driver has Android's extensions.
weft_test(
    name = "hardware_buffer_test",
    srcs = ["hardware_buffer_test.cc"],
    deps = [
        "//formats/testing:storage_contract",
        "//gpu/api:gpu",
        "//gpu/hardware_buffer",
        "//gpu/testing:android_stand_in",
        "//gpu/testing:ordering_model",
    ],
)

weft_test(
    name = "raster_executor_test",
    srcs = ["raster_executor_test.cc"],
    shard_count = 2,  # One for each API: their compilers take nearly all the time.
    deps = [
        "//formats/memory:cpu_executor",
        "//formats/raster:planner",
        "//formats/raster/testing:random_case",
        "//formats/raster/testing:workloads",
        "//framework/testing:status_matchers",
        "//gpu/api:gpu",
        "//gpu/storage:raster_executor",
    ],
)

weft_binary(
    name = "opaque_fd_check",
    testonly = True,
    srcs = ["opaque_fd_check.cc"],
    copts = ["-O0"],
    deps = [
        "//formats/testing:tensors",
        "//framework/testing:status_matchers",
        "//gpu/gl:gl_views",
        "//third_party:gtest_main",
        "//third_party:vulkan",
    ],
)
