#!/bin/sh
# Stands in for a model: gives the note in hand its file's name as a title.
cat >/dev/null
text=$(cat "$RALPH_ITEM")
printf '# %s\n\n%s\n' "$(basename "$RALPH_ITEM" .md)" "$text" >"$RALPH_ITEM"
echo "<done>$RALPH_ITEM</done>"
