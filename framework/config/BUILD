# From a parsed config to a graph that is ready to run: expand, validate, rewrite.

load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library")

package(default_visibility = later_folders())

weft_library(
    name = "config",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    deps = [
        "//framework/authoring:calculator",
        "//framework/threads:executor",
    ],
)
