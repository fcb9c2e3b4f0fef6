"""Puts files from elsewhere into the package's folder."""

def _files_in_folder_impl(ctx):
    links = []
    for file in ctx.files.srcs:
        links.append(ctx.actions.declare_file(ctx.attr.folder + "/" + file.basename))
        ctx.actions.symlink(output = links[-1], target_file = file)
    return [DefaultInfo(files = depset(links))]

files_in_folder = rule(
    _files_in_folder_impl,
    attrs = {"folder": attr.string(), "srcs": attr.label_list(allow_files = True)},
)
