#!/usr/bin/env bash
# write_package.sh FOLDER MODELS FILE...
#
# Writes a Bazel package FOLDER/app, whose target `weft` packs those graphs and tasks' files.
set -euo pipefail
package=$1/app models=$2
shift 2

rm -rf "$package"
mkdir -p "$package"/{graphs,tasks,engines}
for file in "$@"; do
  [[ $file == *.task || $file == *.tflite ]] && folder=$package/tasks || folder=$package/graphs
  [[ -f $file ]] || { echo "dev: there is no file $file" >&2 && exit 1; }
  [[ ! -e $folder/${file##*/} ]] || { echo "dev: two files are named ${file##*/}" >&2 && exit 1; }
  ln -s "$(realpath -s -- "$file")" "$folder/"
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
    assets = glob(["tasks/*"]),
    engines = glob(["engines/*"]),
    graphs = glob(["graphs/*"]),
    notices = glob(["*.txt"]),
    resources = glob(["models/**"]),
    tasks = bool(glob(["tasks/*"])),
)
END
