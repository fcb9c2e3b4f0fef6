load("//third_party:build_defs.bzl", "platform_source", "weft_library")

package(default_visibility = ["//:from_gpu"])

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
        ":task_thread",
        "//formats:storage",
        "//framework:tracer",
        "//gpu:device_info",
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
    name = "survey",
    srcs = ["survey.cc"],
    hdrs = ["survey.h"],
    deps = [":driver"],
)

weft_library(
    name = "task_thread",
    srcs = ["task_thread.cc"],
    hdrs = ["task_thread.h"],
    deps = [
        "//framework:status",
        "//framework/threads:spin",
    ],
)
