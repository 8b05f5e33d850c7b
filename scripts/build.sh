#!/bin/sh
# Runs `go build` as a release does, for scripts/release.sh and the benchmarks.
#
#   scripts/build.sh -o PATH PACKAGE ...
set -eu

# Inlining these would add a tenth to the binary, whose time goes to page faults and to git.
for packages in ralph-loop github.com/bmatcuk github.com/goccy github.com/pelletier golang.org/x/text; do
	set -- "-gcflags=$packages/...=-l" "$@"
done
# Go's newer collector touches a second page for each size of object, and a hook exits before it collects any.
if GOEXPERIMENT=nogreenteagc go env GOEXPERIMENT >/dev/null 2>&1; then
	export GOEXPERIMENT=nogreenteagc
fi
CGO_ENABLED=0 exec go build -trimpath -buildvcs=false -ldflags '-s -w -buildid= -funcalign=16' "$@"
