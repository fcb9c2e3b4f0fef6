# Errors, locks, names and files: what every other folder may need.

load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "platform_source", "weft_library")

package(default_visibility = later_folders())

weft_library(
    name = "status",
    srcs = ["status.cc"],
    hdrs = [
        "value_or_throw.h",
        "//framework:status.h",
        "//framework:version.h",
    ],
    deps = ["//third_party:absl"],
)

weft_library(
    name = "mutex",
    hdrs = ["//framework:mutex.h"],
    deps = ["//third_party:absl"],
)

weft_library(
    name = "support",
    srcs = [
        "read_file.cc",
        "registry.cc",
        "suggestion.cc",
    ],
    hdrs = [
        "read_file.h",
        "registry.h",
        "suggestion.h",
    ],
    deps = [
        ":mutex",
        ":status",
    ],
)

weft_library(
    name = "graph_service",
    hdrs = ["//framework:graph_service.h"],
    deps = [":status"],
)

weft_library(
    name = "protobuf",
    hdrs = [
        "protobuf_versions.h",
        "text_format.h",
    ],
    deps = ["//third_party:protobuf"],
)

weft_library(
    name = "cache_folder",
    hdrs = ["cache_folder.h"],
)

weft_library(
    name = "platform",
    srcs = platform_source("platform"),
    hdrs = ["platform.h"],
    deps = [":cache_folder"],
)

# So that every build compiles and lints it.
weft_library(
    name = "android_source",
    srcs = ["platform_android.cc"],
    deps = [":platform"],
)
