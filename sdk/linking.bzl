"""Linking against a Weft that is already in the process."""

def _without_weft_impl(ctx):
    # Inputs without libraries are flags for the system's, and stay.
    weft = ctx.attr._weft[CcInfo].linking_context.linker_inputs.to_list()
    provided = {part.owner: True for part in weft if part.libraries}
    wanted = cc_common.merge_cc_infos(cc_infos = [dep[CcInfo] for dep in ctx.attr.deps])
    rest = [part for part in wanted.linking_context.linker_inputs.to_list() if part.owner not in provided]
    return [CcInfo(linking_context = cc_common.create_linking_context(linker_inputs = depset(rest)))]

without_weft = rule(
    _without_weft_impl,
    doc = "The code of `deps`, less what libweft.so holds.",
    attrs = {
        "deps": attr.label_list(providers = [CcInfo]),
        "_weft": attr.label(default = "//:weft"),
    },
)
