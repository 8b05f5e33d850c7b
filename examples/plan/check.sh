#!/bin/sh
# Succeeds if the given note, or with none given every note, starts with a heading.
[ -n "$1" ] || set -- notes/*.md
for note; do
	head -n 1 "$note" | grep -q '^# ' || { echo "$note has no title"; exit 1; }
done
