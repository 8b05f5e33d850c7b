#!/bin/sh
# Stands in for a model: fixes one typo on each pass.
cat >/dev/null
awk '!fixed && sub(/teh/, "the") { fixed = 1; print "Fixed line " NR "." >"/dev/stderr" } 1' story.txt 2>&1 >story.new
mv story.new story.txt
