#!/bin/sh
# Prints the number of lines with a typo.
awk '/teh/ { typos++ } END { print typos + 0 }' story.txt
