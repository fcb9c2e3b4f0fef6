#!/bin/bash
# Usage: framework/verification/fuzz.sh [SECONDS]
#
# Fuzzes config loading and validation, for ten minutes by default. Needs clang-19 and
# libclang-rt-19-dev. The corpus, and any input that fails, are kept in ~/.cache/weft/fuzz.
set -euo pipefail

here=framework/verification
kept=~/.cache/weft/fuzz
cd "$(dirname "$0")/../.."
mkdir -p "$kept/corpus"
exec bazel run --config=fuzz "//$here:config_fuzzer" -- \
  -max_total_time="${1:-600}" -timeout=10 -max_len=4096 -print_final_stats=1 \
  -dict="$PWD/$here/config.dict" -artifact_prefix="$kept/" "$kept/corpus" "$PWD/$here/seeds"
