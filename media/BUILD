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
        "pipes.cc",
        "staging.cc",
    ],
    hdrs = [
        "file.h",
        "pipes.h",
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
        "//framework:support",
        "//third_party:json",
    ],
)

weft_library(
    name = "tensor_packet",
    hdrs = ["tensor_packet.h"],
    visibility = ["//:from_media"],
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
        "audio.cc",
        "container.cc",
        "decoder.cc",
        "exif.cc",
        "ffmpeg.cc",
        "frame_filter.cc",
        "picture.cc",
        "pixels.cc",
        "video_reader.cc",
        "video_writer.cc",
    ],
    hdrs = [
        "audio.h",
        "container.h",
        "decoder.h",
        "exif.h",
        "ffmpeg.h",
        "frame_filter.h",
        "picture.h",
        "pixels.h",
        "video_reader.h",
        "video_writer.h",
    ],
    visibility = ["//calculators/video:__pkg__"],
    deps = [
        ":file_system",
        ":packet_io",
        ":tensor_packet",
        "//third_party:exif",
        "//third_party:ffmpeg",
        "//third_party:spng",
    ],
)

# Apart from the rest, since libavdevice loads dozens of other libraries.
weft_library(
    name = "camera",
    srcs = ["camera.cc"],
    hdrs = ["camera.h"],
    visibility = ["//examples:__subpackages__"],
    deps = [
        ":codecs",
        "//third_party:avdevice",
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
