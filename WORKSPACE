workspace(name = "weft")

load("//third_party:workspace.bzl", "weft_workspace")

weft_workspace()
