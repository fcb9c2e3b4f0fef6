load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "platform_source", "weft_library")

package(default_visibility = later_folders())

weft_library(
    name = "driver",
    srcs = [
        "descriptor.cc",
        "fence.cc",
        "queue.cc",
        "stopwatch.cc",
        "sync_file.cc",
    ],
    hdrs = [
        "descriptor.h",
        "driver.h",
        "fence.h",
        "stopwatch.h",
    ],
    deps = [
        ":device_info",
        ":task_thread",
        "//formats/memory:storage",
        "//framework/tracing",
    ],
)

weft_library(
    name = "hardware",
    srcs = platform_source("hardware"),
    hdrs = ["hardware.h"],
)

weft_library(
    name = "lanes",
    hdrs = ["lanes.h"],
)

weft_library(
    name = "device_choice",
    srcs = ["device_choice.cc"],
    hdrs = ["device_choice.h"],
    deps = [":driver"],
)

weft_library(
    name = "task_thread",
    srcs = ["task_thread.cc"],
    hdrs = ["task_thread.h"],
    deps = [
        "//framework/support:mutex",
        "//framework/support:status",
        "//framework/threads:spin",
    ],
)

weft_library(
    name = "device_info",
    srcs = ["device_info.cc"],
    hdrs = ["//gpu:device_info.h"],
)
