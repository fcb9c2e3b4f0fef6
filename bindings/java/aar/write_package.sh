#!/usr/bin/env bash
# write_package.sh FOLDER MODELS GRAPH...
#
# Writes a Bazel package FOLDER/app, whose target `weft` packs those graph files.
set -euo pipefail
package=$1/app models=$2
shift 2

rm -rf "$package"
mkdir -p "$package"/{graphs,engines}
for graph in "$@"; do
  [[ -f $graph ]] || { echo "dev: there is no graph file $graph" >&2 && exit 1; }
  [[ ! -e $package/graphs/${graph##*/} ]] || { echo "dev: two graphs are named ${graph##*/}" >&2 && exit 1; }
  ln -s "$(realpath -s -- "$graph")" "$package/graphs/"
done
if [[ -d $models ]]; then
  ln -s "$models" "$package/models"
  ln -s "$models/mediapipe/LICENSE" "$package/mediapipe-models.txt"
fi
if [[ ${WEFT_ANDROID_ENGINES:-} ]]; then
  find "$(realpath -- "$WEFT_ANDROID_ENGINES")" -name '*.aar' -exec ln -s {} "$package/engines/" ';'
fi

cat >"$package/BUILD" <<'END'
load("//sdk:defs.bzl", "weft_aar")

weft_aar(
    name = "weft",
    engines = glob(["engines/*"]),
    graphs = glob(["graphs/*"]),
    notices = glob(["*.txt"]),
    resources = glob(["models/**"]),
)
END
