# Runs a validated graph. docs/architecture.md is the map.

load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library")

package(default_visibility = later_folders(within = "framework/"))

weft_library(
    name = "runtime",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]) + ["//framework:output_stream_poller.h"],
    deps = [
        "//framework/config",
        "//framework/handlers",
        "//framework/threads:deadline",
        "//framework/threads:spin",
        "//framework/threads:workers",
        "//framework/tracing",
        "//third_party:json",
    ],
)
