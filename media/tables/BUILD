load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library")

package(default_visibility = later_folders(within = "media"))

weft_library(
    name = "jsonl",
    srcs = [
        "json_payload.cc",
        "jsonl.cc",
    ],
    hdrs = [
        "json_payload.h",
        "jsonl.h",
    ],
    deps = [
        "//formats/proto:message_types",
        "//framework/support",
        "//media/io:file_system",
        "//media/io:packet_io",
        "//third_party:json",
    ],
)

weft_library(
    name = "npy",
    srcs = ["npy.cc"],
    hdrs = ["npy.h"],
    deps = [
        "//formats/memory:cpu_executor",
        "//formats/raster:planner",
        "//media/io:file_system",
        "//media/io:tensor_packet",
    ],
)
