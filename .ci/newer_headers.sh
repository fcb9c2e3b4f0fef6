#!/usr/bin/env bash
# Compiles the code that depends on FFmpeg's and Abseil's versions against Debian 13's headers.
# It takes a minute, where `./dev test --debian 13` takes half an hour. Build //compat/... first.
set -euo pipefail
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]" \
  "http://deb.debian.org/debian trixie main" >"$work/sources.list"
third_party/unpack_debs.sh "$work" -oDir::Etc::SourceList="$work/sources.list" \
  -oDir::Etc::SourceParts=- lib{absl,avcodec,avfilter,avformat,avutil,gmock,gtest}-dev

ln -s "$PWD" "$work/weft"
flags=(-std=c++20 -fsyntax-only -Wall -Wextra -Wno-missing-field-initializers -Werror
  -I"$work" -Icompat -Ibazel-bin/framework/support/_virtual_includes/status)
for folder in "$work"/usr/include{,/"$(g++ -print-multiarch)"} /usr/include/opencv4 \
  bazel-bin/{framework/proto,formats/proto,compat/tests}/generated; do
  flags+=(-isystem "$folder")
done
# Highway's code uses neither library.
grep -L HWY_TARGET_INCLUDE compat/tests/*.cc media/video/*.cc | xargs -P "$(nproc)" -n 1 g++ "${flags[@]}"
echo "The code that depends on versions compiles against Debian 13's headers."
