load("//third_party:build_defs.bzl", "weft_library")

package(default_visibility = ["//:from_media"])

weft_library(
    name = "packet_io",
    hdrs = ["packet_io.h"],
    deps = [
        "//formats:storage",
        "//framework:packet",
    ],
)

weft_library(
    name = "file_system",
    srcs = [
        "file.cc",
        "overlap.cc",
        "pipes.cc",
        "sequence.cc",
        "staging.cc",
    ],
    hdrs = [
        "file.h",
        "overlap.h",
        "pipes.h",
        "sequence.h",
        "staging.h",
    ],
    deps = ["//framework:status"],
)

weft_library(
    name = "items",
    srcs = ["items.cc"],
    hdrs = ["items.h"],
    deps = [
        ":file_system",
        ":packet_io",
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
    name = "pixels",
    srcs = ["pixels.cc"],
    hdrs = ["pixels.h"],
    deps = [":tensor_packet"],
)
