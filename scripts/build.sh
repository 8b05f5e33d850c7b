#!/bin/sh
# Runs `go build` as a release does, for scripts/release.sh and the benchmarks.
#
#   scripts/build.sh -o PATH PACKAGE ...
#
# Inlining would add a tenth to the binary, whose time goes to page faults and to git. So only the runtime and
# the JSON reader have it.
CGO_ENABLED=0 exec go build -trimpath -buildvcs=false -ldflags '-s -w -buildid= -funcalign=16' \
	-gcflags all=-l -gcflags runtime= -gcflags internal/...= -gcflags github.com/tidwall/...= "$@"
