load("//third_party:build_defs.bzl", "weft_test")

filegroup(
    name = "sources",
    srcs = glob(["*.cc"]),
    visibility = ["//docs:__pkg__"],
)

# Depends on public targets only, as a reader's program does.
weft_test(
    name = "examples_test",
    srcs = [":sources"],
    copts = ["-O0"],
    data = ["//graphs"],
    deps = [
        "//calculators",
        "//formats:image",
        "//formats:wrap",
        "//framework:builder",
        "//framework:calculator_graph",
        "//framework/testing:harness",
        "//framework/testing:status_matchers",
        "//gpu:gpu_service",
        "//gpu/cl:cl_views",
        "//gpu/gl:gl_views",
        "//third_party:opencl_loader",
    ],
)
