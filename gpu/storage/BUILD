load("//third_party:build_defs.bzl", "weft_library", "weft_test")

package(default_visibility = ["//:from_gpu"])

weft_library(
    name = "storages",
    srcs = [
        "bundle.cc",
        "storages.cc",
    ],
    hdrs = [
        "bundle.h",
        "storages.h",
    ],
    deps = [
        "//formats:packing",
        "//formats:tensor",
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

weft_test(
    name = "raster_executor_test",
    srcs = ["raster_executor_test.cc"],
    shard_count = 2,  # One for each API: their compilers take nearly all the time.
    deps = [
        ":raster_executor",
        "//formats/raster:cpu_executor",
        "//formats/raster:planner",
        "//formats/raster/testing:random_case",
        "//framework/testing:status_matchers",
        "//gpu",
    ],
)
