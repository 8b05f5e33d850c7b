#!/bin/sh
# Runs `go build` as a release does, for scripts/release.sh and the benchmarks.
#
#   scripts/build.sh -o PATH PACKAGE ...
set -eu

CGO_ENABLED=0 exec go build -trimpath -buildvcs=false -ldflags '-s -w -buildid=' "$@"
