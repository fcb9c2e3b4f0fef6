load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_proto_library")

package(default_visibility = later_folders())

weft_proto_library(
    name = "task_options_proto",
    srcs = ["task_options.proto"],
    import_dir = "weft/tasks",
)
