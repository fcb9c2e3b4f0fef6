load("//third_party:build_defs.bzl", "weft_library")

weft_library(
    name = "pictures",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//:from_media"],
    deps = [
        "//media/io:file_system",
        "//media/io:packet_io",
        "//media/io:pixels",
        "//media/video",
        "//third_party:heif",
        "//third_party:jpeg",
        "//third_party:tiff",
        "//third_party:vips",
    ],
)
