#!/usr/bin/env bash
# Run each parameter file under a range of seeds, on all cores.
#
#   scripts/batch_seeds.sh 1-30 params/eig6.yaml params/eig10.yaml [-- OPTIONS OF gpsfs run]
#
# The same command again finishes whatever is missing, so it suits a job that may be requeued.
set -euo pipefail

if (($# < 2)); then
  echo "usage: $0 SEEDS FILE... [-- OPTIONS]" >&2
  exit 2
fi
seeds=$1
shift

# The files come up to "--". What is left in "$@" after it are the options.
files=()
while (($# > 0)) && [[ $1 != -- ]]; do
  files+=("$1")
  shift
done
if (($# > 0)); then
  shift
fi

# If gpsfs is not installed, take the one in this clone's virtual environment.
PATH="$PATH:$(dirname "$0")/../.venv/bin"
for file in "${files[@]}"; do
  gpsfs run "$file" --seeds "$seeds" --continue "$@"
done
