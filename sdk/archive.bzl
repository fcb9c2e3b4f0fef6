"""The installable tree, as a tar file."""

load("//third_party:proto.bzl", "find_protos", "proto_sources")

def _by_include_path(libraries):
    """Maps the path by which each header of `libraries` is included to its File."""
    found = {}
    for library in libraries:
        context = library[CcInfo].compilation_context
        roots = context.includes.to_list() + context.system_includes.to_list()
        for header in context.headers.to_list():
            for root in roots:
                if header.path.startswith(root + "/"):
                    found[header.path[len(root) + 1:]] = header
    return found

def _is_public(proto):
    """MediaPipe's messages, and the options of Weft's calculators, modules and tasks."""
    return proto.startswith("mediapipe/") or proto.endswith(("_calculator.proto", "options.proto"))

def _sdk_archive_impl(ctx):
    contents = {}
    for target, path in ctx.attr.files.items():
        for file in target.files.to_list():
            in_package = file.short_path.partition(file.owner.package + "/")[2]
            contents[path + in_package if path.endswith("/") else path] = file
    headers = _by_include_path(ctx.attr.libraries)
    for path in ctx.attr.headers:
        contents["include/" + path] = headers[path]
    for path, proto in proto_sources(ctx.attr.libraries).to_list():
        if _is_public(path):
            header = path[:-len(".proto")] + ".pb.h"
            contents.update({"include/" + path: proto, "include/" + header: headers[header]})

    # It lists no folders, so unpacking leaves alone the modes of those that exist.
    script = ["set -e", "tree=$(mktemp -d)", "trap 'rm -r $tree' EXIT"]
    for path, file in contents.items():
        script.append("install -D -m %s %s $tree/%s" % (755 if path.startswith("bin/") else 644, file.path, path))
    for path, target in ctx.attr.symlinks.items():
        script.append("ln -s %s $tree/%s" % (target, path))
    script.append("tar -cf %s -C $tree --owner=0 --group=0 %s" % (
        ctx.outputs.out.path,
        " ".join(sorted(contents.keys() + ctx.attr.symlinks.keys())),
    ))
    ctx.actions.run_shell(
        command = "\n".join(script),
        inputs = contents.values(),
        outputs = [ctx.outputs.out],
        mnemonic = "SdkArchive",
        use_default_shell_env = True,
    )

sdk_archive = rule(_sdk_archive_impl, attrs = {
    "files": attr.label_keyed_string_dict(
        doc = "Where each goes: a path, or a folder that ends in / and gets their paths in their package.",
        allow_files = True,
    ),
    "headers": attr.string_list(doc = "The include paths of those of `libraries` to install."),
    "libraries": attr.label_list(doc = "Their public .proto files are installed too.", aspects = [find_protos]),
    "out": attr.output(),
    "symlinks": attr.string_dict(),
})
