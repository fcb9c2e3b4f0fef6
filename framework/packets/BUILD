# Packets, their timestamps, and the conversions between their types.

load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library")

package(default_visibility = later_folders())

weft_library(
    name = "packets",
    srcs = [
        "conversion.cc",
        "packet.cc",
        "timestamp.cc",
        "type_id.cc",
    ],
    hdrs = [
        "//framework:conversion.h",
        "//framework:packet.h",
        "//framework:payload.h",
        "//framework:timestamp.h",
        "//framework:type_id.h",
    ],
    deps = [
        "//framework/support:mutex",
        "//framework/support:status",
    ],
)
