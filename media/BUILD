load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library", "weft_test")

package(default_visibility = later_folders())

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
    deps = [
        "//framework/support:graph_service",
        "//media/io:items",
        "//media/pictures",
        "//media/tables:jsonl",
        "//media/tables:npy",
        "//media/tables:table_writer",
        "//media/video",
    ],
)

weft_library(
    name = "live_sender",
    srcs = ["live_sender.cc"],
    hdrs = ["live_sender.h"],
    deps = ["//framework/embedding:calculator_graph"],
)

weft_test(
    name = "media_test",
    size = "small",
    srcs = ["media_test.cc"],
    deps = [
        ":media",
        "//formats/images:image",
        "//formats/proto:detection_proto",
        "//framework/testing:status_matchers",
    ],
)
