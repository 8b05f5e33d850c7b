#!/bin/sh
# Succeeds once the changelog has a heading for the version.
test -s VERSION && grep -F "# $(cat VERSION)" CHANGELOG.md
