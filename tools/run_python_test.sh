#!/bin/sh
# Debian's own Python is the one that has its NumPy and Pillow.
exec /usr/bin/python3 -B "$@"
