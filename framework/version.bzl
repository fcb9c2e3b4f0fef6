"""Weft's version numbers."""

VERSION = "1.0.0"

# Goes up with every release whose headers or library no longer match binaries built for the last.
ABI_VERSION = "1"

SONAME = "libweft.so." + ABI_VERSION

def versioned_file(name, template, out, **kwargs):
    """Copies `template` to `out`, with @VERSION@ and @ABI_VERSION@ filled in."""
    native.genrule(
        name = name,
        srcs = [template],
        outs = [out],
        cmd = "sed 's/@VERSION@/%s/g; s/@ABI_VERSION@/%s/g' $< > $@" % (VERSION, ABI_VERSION),
        **kwargs
    )
