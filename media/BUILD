load("//third_party:build_defs.bzl", "weft_library", "weft_test")

package(default_visibility = ["//visibility:private"])

weft_library(
    name = "files",
    srcs = ["files.cc"],
    hdrs = ["files.h"],
    visibility = ["//:from_media"],
    deps = [
        ":codecs",
        ":items",
        ":jsonl",
        ":npy",
    ],
)

weft_library(
    name = "packet_io",
    hdrs = ["packet_io.h"],
    visibility = ["//:from_media"],
    deps = [
        "//formats:storage",
        "//framework:packet",
    ],
)

weft_library(
    name = "file_system",
    srcs = [
        "file.cc",
        "staging.cc",
    ],
    hdrs = [
        "file.h",
        "staging.h",
    ],
    visibility = ["//:from_media"],
    deps = ["//framework:status"],
)

weft_library(
    name = "items",
    srcs = [
        "items.cc",
        "sequence.cc",
    ],
    hdrs = [
        "items.h",
        "sequence.h",
    ],
    deps = [
        ":file_system",
        ":packet_io",
    ],
)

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
        ":file_system",
        ":packet_io",
        "//formats/proto:message_types",
        "//third_party:json",
    ],
)

weft_library(
    name = "tensor_packet",
    hdrs = ["tensor_packet.h"],
    deps = [
        "//formats:image",
        "//framework:packet",
    ],
)

weft_library(
    name = "npy",
    srcs = ["npy.cc"],
    hdrs = ["npy.h"],
    deps = [
        ":file_system",
        ":tensor_packet",
        "//formats/raster:cpu_executor",
        "//formats/raster:planner",
    ],
)

weft_library(
    name = "codecs",
    srcs = [
        "decoder.cc",
        "ffmpeg.cc",
        "frame_filter.cc",
        "picture.cc",
        "pixels.cc",
        "video_reader.cc",
        "video_writer.cc",
    ],
    hdrs = [
        "decoder.h",
        "ffmpeg.h",
        "frame_filter.h",
        "picture.h",
        "pixels.h",
        "video_reader.h",
        "video_writer.h",
    ],
    deps = [
        ":file_system",
        ":packet_io",
        ":tensor_packet",
        "//third_party:ffmpeg",
    ],
)

weft_test(
    name = "media_test",
    size = "small",
    srcs = ["media_test.cc"],
    deps = [
        ":files",
        "//formats:image",
        "//formats/proto:detection_proto",
        "//framework/testing:status_matchers",
    ],
)
