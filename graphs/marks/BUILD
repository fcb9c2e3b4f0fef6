load("//:folders.bzl", "later_folders")

# Subgraphs that describe how to draw a module's results. //graphs/modules compiles them in.
filegroup(
    name = "files",
    srcs = glob(["*.pbtxt"]),
    visibility = later_folders(),
)
