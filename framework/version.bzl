"""Weft's version numbers."""

VERSION = "1.0.0"

# Goes up with every release whose headers or library no longer match binaries built for the last.
ABI_VERSION = "2"

SONAME = "libweft.so." + ABI_VERSION

def versioned_file(name, template, out, texts = {}, **kwargs):
    """Copies `template` to `out`, with @VERSION@ and @ABI_VERSION@ filled in.

    `texts` maps further such names to the files that hold their values.
    """
    values = {key: "$$(cat $(location %s))" % file for key, file in texts.items()}
    values.update(VERSION = VERSION, ABI_VERSION = ABI_VERSION)
    script = "; ".join(["s/@%s@/%s/g" % item for item in values.items()])
    native.genrule(
        name = name,
        srcs = [template] + texts.values(),
        outs = [out],
        cmd = 'sed "%s" $(location %s) > $@' % (script, template),
        **kwargs
    )
