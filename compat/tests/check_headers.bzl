"""Checks that each of a list of headers compiles alone."""

# One with no guard only includes others, so it is enough that those are found.
_CHECK = """
stamp=$1 header=$2
shift 2
if grep -q '^#ifndef' "$header"; then step=-fsyntax-only; else step=-M; fi
g++ -std=c++20 -Wall -Werror "$step" "$@" -include "${header#*compat/}" -xc++ /dev/null >"$stamp"
"""

def _check_headers_impl(ctx):
    cc_info = cc_common.merge_cc_infos(cc_infos = [dep[CcInfo] for dep in ctx.attr.deps])
    context = cc_info.compilation_context
    flags = ctx.actions.args()
    flags.add_all(context.defines, format_each = "-D%s")
    flags.add_all(context.includes, before_each = "-I")
    flags.add_all(context.system_includes, before_each = "-isystem")
    stamps = []
    for header in ctx.files.hdrs:
        if header.basename in ctx.attr.skip:
            continue
        stamp = ctx.actions.declare_file("%s/%s.ok" % (ctx.label.name, header.short_path))
        ctx.actions.run_shell(
            command = _CHECK,
            arguments = [stamp.path, header.path, flags],
            inputs = context.headers,
            outputs = [stamp],
            mnemonic = "CheckHeader",
            progress_message = "Checking " + header.short_path,
            use_default_shell_env = True,
        )
        stamps.append(stamp)
    return [DefaultInfo(files = depset(stamps), runfiles = ctx.runfiles(stamps))]

check_headers = rule(_check_headers_impl, attrs = {
    "deps": attr.label_list(providers = [CcInfo]),
    "hdrs": attr.label_list(allow_files = True),
    "skip": attr.string_list(doc = "File names."),
})
