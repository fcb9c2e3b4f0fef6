#!/bin/sh
# Fontconfig complains if it has nowhere to write.
export XDG_CACHE_HOME="$TEST_TMPDIR/cache"
# Debian's own Python is the one that has its NumPy and Pillow.
exec /usr/bin/python3 -B "$@"
