load("//:folders.bzl", "later_folders")

exports_files(
    ["export_resnet.py"],
    visibility = later_folders(),
)
