# shellcheck shell=sh
# Makes the current folder the repository that a scenario stores as `history`, a fast-import stream, and `reflog`.
# The files in the folder stay as they are.
set -e
git init -q
git fast-import --quiet <"$WORK/history"
git read-tree HEAD
git update-index -q --refresh || true
[ ! -f "$WORK/reflog" ] || cp "$WORK/reflog" .git/logs/HEAD
