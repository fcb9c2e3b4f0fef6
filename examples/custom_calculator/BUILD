load("@weft//sdk:defs.bzl", "weft_aar", "weft_calculator", "weft_plugin", "weft_subgraph")

package(default_visibility = ["//visibility:public"])

weft_calculator(
    name = "posterize_calculator",
    srcs = ["posterize_calculator.cc"],
    import_dir = "",
    protos = ["posterize_calculator.proto"],
)

weft_subgraph(
    name = "posterize_subgraph",
    graph = "posterize.pbtxt",
    register_as = "Posterize",
    deps = [":posterize_calculator"],
)

weft_plugin(
    name = "libposterize.so",
    deps = [":posterize_subgraph"],
)

weft_aar(
    name = "posterize",
    graphs = ["posterize.pbtxt"],
    tags = ["manual"],  # It needs the NDK.
    deps = [":posterize_calculator"],
)

cc_binary(
    name = "posterize_ramp",
    srcs = ["posterize_ramp.cc"],
    copts = ["-std=c++20"],
    deps = ["@weft//:plugin_host"],
)

# For Weft's own tests.
filegroup(
    name = "project",
    srcs = glob(["*"]),
)
