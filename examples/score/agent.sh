#!/bin/sh
# Stands in for a model: fixes one typo on each pass.
cat >/dev/null
line=$(grep -n teh story.txt | head -n 1 | cut -d : -f 1)
text=$(sed "${line}s/teh/the/" story.txt)
printf '%s\n' "$text" >story.txt
echo "Fixed line $line."
