#!/bin/bash
# Checks weft.ray on a local cluster of two nodes. It needs root, or user namespaces.
#
#   bindings/python/ray_check.sh PYTHON [TEST...]
#
# PYTHON is that of an environment with weft-vision[ray]. By default Ray asks cloud metadata
# addresses where it runs, so the check has a network namespace with only loopback. It has its own
# process namespace too, so no process of Ray's outlives it.
set -euo pipefail

if (($$ != 1)); then
  as_root=()
  ((EUID == 0)) || as_root=(--map-root-user)
  exec unshare "${as_root[@]}" --net --pid --fork --kill-child --mount-proc "$BASH" "$0" "$@"
fi
ip link set lo up

python=${1:?usage: ray_check.sh PYTHON [TEST...]}
shift
here=$(cd "$(dirname "$0")" && pwd)
export PYTHONPATH=${PYTHONPATH:+$PYTHONPATH:}$here/tests:$here/../../tests
export XDG_CACHE_HOME=${XDG_CACHE_HOME:-$HOME/.cache}
export PYTHONDONTWRITEBYTECODE=1

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export HOME=$scratch RAY_TMPDIR=$scratch
# With this file, Ray does not look for a cloud provider.
echo 'provider: {type: local}' >"$HOME/ray_bootstrap_config.yaml"
export RAY_USAGE_STATS_ENABLED=0 RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER=0
# Ray reports to usage-stats.ray.io even that its statistics are off, unless this is no URL.
export RAY_USAGE_STATS_REPORT_URL=none

"$python" "$here/tests/cluster/ray_cluster_test.py" "$@"

unroutable=$(nstat --ignore --noupdate --zeros IpOutNoRoutes Ip6OutNoRoutes |
  awk '{ sum += $2 } END { print sum }')
echo "Attempts to reach the network: $unroutable"
((unroutable == 0))
