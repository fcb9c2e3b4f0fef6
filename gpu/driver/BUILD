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
        ":spin",
        "//framework:status",
    ],
)

weft_library(
    name = "spin",
    srcs = ["spin.cc"] + platform_source("spinners"),
    hdrs = ["spin.h"],
    deps = ["//framework:workers"],
)

# So that every build compiles and lints it.
weft_library(
    name = "android_source",
    srcs = ["spinners_android.cc"],
    deps = [":spin"],
)
