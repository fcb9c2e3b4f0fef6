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
    data = ["//graphs"],
    deps = [
        "//:weft",
        "//framework/testing:status_matchers",
        "//third_party:opencl_loader",
    ],
)
