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
    name = "table_writer",
    srcs = [
        "csv.cc",
        "table_writer.cc",
    ],
    hdrs = [
        "csv.h",
        "table_writer.h",
    ],
    deps = [
        ":jsonl",
        "//formats/proto:classification_proto",
        "//formats/proto:detection_proto",
        "//formats/proto:landmark_proto",
        "//formats/proto:rect_proto",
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
