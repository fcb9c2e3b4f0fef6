package(default_visibility = ["//visibility:public"])

exports_files(glob([
    "*.pbtxt",
    "photos/*",
]))

filegroup(
    name = "graphs",
    srcs = glob(["*.pbtxt"]),
)

filegroup(
    name = "photos",
    srcs = glob(["photos/*"]),
)
