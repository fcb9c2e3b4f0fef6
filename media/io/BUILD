load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library")

package(default_visibility = later_folders())

weft_library(
    name = "packet_io",
    hdrs = ["packet_io.h"],
    deps = [
        "//formats/memory:storage",
        "//framework/packets",
    ],
)

weft_library(
    name = "file_system",
    srcs = [
        "file.cc",
        "names.cc",
        "overlap.cc",
        "pending_outputs.cc",
        "pipes.cc",
        "sequence.cc",
    ],
    hdrs = [
        "file.h",
        "names.h",
        "overlap.h",
        "pending_outputs.h",
        "pipes.h",
        "sequence.h",
    ],
    deps = [
        "//framework/support:mutex",
        "//framework/support:status",
    ],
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
        "//formats/images:image",
        "//framework/packets",
    ],
)

weft_library(
    name = "pixels",
    srcs = ["pixels.cc"],
    hdrs = ["pixels.h"],
    deps = [":tensor_packet"],
)
