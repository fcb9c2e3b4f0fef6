load("//:folders.bzl", "later_folders")

exports_files(
    ["hello_world.cc"],
    visibility = later_folders(),
)

cc_binary(
    name = "hello_world",
    srcs = ["hello_world.cc"],
    copts = ["-std=c++20"],
    deps = ["@weft"],
)
