#!/usr/bin/env bash
# embed.sh MODULE.pbtxt...
#
# Prints C++ that registers each file as a subgraph, under its `type`.
set -euo pipefail

echo '#include "weft/framework/subgraph.h"'
echo 'static bool RegisterModules() noexcept {'
for file in "$@"; do
  type=$(grep -Po '^type: "\K\w+' "$file")
  printf 'weft::RegisterSubgraph("%s", R"pbtxt(%s)pbtxt", "%s");\n' \
    "$type" "$(<"$file")" "graphs/${file##*graphs/}"
done
echo 'return true; }'
echo 'WEFT_INTERNAL_AT_STARTUP(RegisterModules());'
