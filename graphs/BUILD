package(default_visibility = ["//visibility:public"])

filegroup(
    name = "graphs",
    srcs = glob(["*.pbtxt"]),
)

filegroup(
    name = "photos",
    srcs = glob(["photos/*"]),
)
