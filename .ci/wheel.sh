#!/usr/bin/env bash
# Builds the wheel, installs it in a fresh environment outside the checkout, and tries it there.
set -euo pipefail
checkout=$(realpath "$(dirname "$0")/..")
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cd "$work"

"$checkout/dev" wheel
/usr/bin/python3 -m venv --without-pip venv
/usr/bin/python3 -m pip --python venv/bin/python install --quiet --no-compile ./weft_vision-*.whl
PYTHONPATH=$checkout/tests /usr/bin/python3 -B \
  -c 'import numpy, scenes; numpy.save("hand.npy", scenes.drawn_hand())'
venv/bin/python -I "$checkout/bindings/python/packaging/try_installed.py" hand.npy
