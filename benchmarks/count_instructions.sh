#!/usr/bin/env bash
# count_instructions.sh RUN_CHAIN: how many instructions one more chain node costs a packet.
set -euo pipefail

count() {
  valgrind --tool=callgrind --callgrind-out-file=/dev/null "$program" "$@" 2>&1 |
    awk '/Collected/ { print $NF }'
}

program=$1
# Two differences: more packets cancels start-up, and more nodes cancels the source and the sink.
extra=$(($(count 20 20000) - $(count 20 10000) - $(count 10 20000) + $(count 10 10000)))
echo "runtime/instructions_per_hop $((extra / (10 * 10000)))"
