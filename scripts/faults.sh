#!/bin/sh
# Abuses the real binary with races, kills, broken machines and huge files, and fuzzes every parser.
# docs/measurements.md says what is tested.
#
#   scripts/faults.sh [--short] [--seed N] [--run PATTERN]
#
# --short takes under a minute, and has the seed 1 unless it is given another.
set -eu

usage() {
	echo "usage: faults.sh [--short] [--seed N] [--run PATTERN]" >&2
	exit 2
}

short=false seed='' pattern=.
while [ $# -gt 0 ]; do
	case $1 in
	--short) short=true ;;
	--seed | --run)
		[ $# -ge 2 ] || usage
		if [ "$1" = --seed ]; then seed=$2; else pattern=$2; fi
		shift
		;;
	*) usage ;;
	esac
	shift
done
if [ -z "$seed" ]; then
	if $short; then seed=1; else seed=$(date +%s); fi
fi
case $seed in *[!0-9]*) usage ;; esac

if [ "$(uname -s)" != Linux ]; then
	echo "faults: SKIPPED, because these tests need Linux"
	exit 0
fi
cd "$(dirname "$0")/.."
echo "faults: seed $seed"
log=$(mktemp)
trap 'rm -f "$log"' EXIT
# Many tests only wait for a timeout, so more of them run at once than there may be cores.
go test -tags faults ./scripts/faults -v -count=1 -timeout=2h -parallel=12 -short="$short" -run="$pattern" -args -seed="$seed" 2>&1 |
	tee "$log" | grep --line-buffered -v -e '^=== ' -e '^ .*--- PASS'
if ! grep -q '^ok ' "$log" || ! grep -q '^--- ' "$log"; then
	echo "faults: FAILED with the seed $seed" >&2
	exit 1
fi
if ! $short && [ "$pattern" = . ] &&
	! RALPH_NIGHTS=100 RALPH_FIRST_NIGHT=$seed go test ./cmd/ralph-loop -count=1 -timeout=2h -run LoseNothing; then
	echo "faults: FAILED with the seed $seed" >&2
	exit 1
fi
echo "faults: passed with the seed $seed; $(grep -c -e '--- SKIP' "$log") skipped"
