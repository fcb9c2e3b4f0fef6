load("//:folders.bzl", "later_folders")

# The installed headers. They are built with running/.
exports_files(
    glob(["*.h"]),
    visibility = later_folders(),
)
