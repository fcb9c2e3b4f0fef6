# From the command's flags to a graph: plug-ins, graph files and --set.

load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library")

package(default_visibility = later_folders())

weft_library(
    name = "loading",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    deps = [
        "//framework/config",
        "//framework/embedding:calculator_graph",
        "//framework/plugins",
        "//framework/support:cache_folder",
        "//tasks/planning",
        "//tools/terminal",
    ],
)
