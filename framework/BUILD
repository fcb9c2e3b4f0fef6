# The installed headers. Each belongs to a target in the subfolder that implements it.

load("//:folders.bzl", "later_folders")
load(":version.bzl", "versioned_file")

exports_files(
    glob(["*.h"]),
    visibility = later_folders(within = "framework/"),
)

versioned_file(
    name = "version_h",
    out = "version.h",
    template = "version.h.in",
    visibility = ["//framework/support:__pkg__"],
)
