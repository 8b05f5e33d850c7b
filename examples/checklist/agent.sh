#!/bin/sh
# Stands in for a model: does the next thing on the list, and reports it.
cat >/dev/null
if [ -f VERSION ]; then
	echo "# $(cat VERSION)" >CHANGELOG.md
else
	echo 1.0.0 >VERSION
fi
echo "<done>$RALPH_ITEM</done>"
