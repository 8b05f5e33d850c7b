#!/usr/bin/env bash
# Times whole processes against their floors, and fails if a figure is past its limit.
#
#   scripts/bench.sh                  every benchmark, with loophaus as the other hook
#   scripts/bench.sh Stop             only those that match
#   scripts/bench.sh Against 'CMD'    any other Stop hook, as a command line
set -euo pipefail
cd "$(dirname "$0")/.."

pattern=${1:-.}
other=${2:-}
if [[ -z $other && BenchmarkAgainst =~ $pattern ]]; then
  cache=${XDG_CACHE_HOME:-$HOME/.cache}/ralph-loop-bench
  hook=$cache/node_modules/@graypark/loophaus/dist/hooks/stop-hook.mjs
  [[ -f $hook ]] || npm install --silent --ignore-scripts --prefix "$cache" @graypark/loophaus@3.11.0
  other="node '$hook'"
fi
cd scripts/bench
exec go test -tags bench -run '^$' -bench "$pattern" -benchtime 1x -timeout 90m -against "$other"
