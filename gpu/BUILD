# The installed headers. Each is built with the folder that implements it.

load("//:folders.bzl", "later_folders")

exports_files(
    glob(["*.h"]),
    visibility = later_folders(within = "gpu/"),
)
