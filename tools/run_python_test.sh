#!/bin/sh
# Fontconfig complains if it has nowhere to write.
export XDG_CACHE_HOME="$TEST_TMPDIR/cache"
# The engines and models that `./dev` fetched, where the command looks for them.
mkdir -p "$XDG_CACHE_HOME/weft"
ln -sf "${WEFT_DOWNLOADS:-}/engines" "${WEFT_DOWNLOADS:-}/models" "$XDG_CACHE_HOME/weft"
# Debian's own Python is the one that has its NumPy and Pillow.
exec /usr/bin/python3 -B "$@"
