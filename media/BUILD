load("//third_party:build_defs.bzl", "weft_library", "weft_test")

weft_library(
    name = "media",
    srcs = [
        "files.cc",
        "run_files.cc",
    ],
    hdrs = [
        "files.h",
        "run_files.h",
    ],
    visibility = ["//:from_media"],
    deps = [
        "//framework:graph_service",
        "//media/io:items",
        "//media/pictures",
        "//media/tables:jsonl",
        "//media/tables:npy",
        "//media/video",
    ],
)

weft_test(
    name = "media_test",
    size = "small",
    srcs = ["media_test.cc"],
    deps = [
        ":media",
        "//formats:image",
        "//formats/proto:detection_proto",
        "//framework/testing:status_matchers",
    ],
)
