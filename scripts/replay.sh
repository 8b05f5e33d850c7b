#!/usr/bin/env bash
# Replays a clone's commits as passes, to see how often honest work is refused or doubted.
#
#   scripts/replay.sh CLONE CHECK [REVISIONS...]
#
# For each commit of the first-parent history (HEAD unless given, as for git rev-list), it starts a loop at the
# parent with --verify CHECK, brings in the commit's files and gives the promise. Whether the old tests still pass is
# found without ralph-loop: plain git puts the parent's test files over the commit's code. A commit whose own tests
# fail here is left out. CLONE is only read; a node_modules or .venv in it is used. CHECK runs the clone's code.
#
# It fails if over 2% of the commits whose old tests pass are not verified. RALPH_LOOP names a binary to use.
set -euo pipefail

if (($# < 2)); then
  echo "usage: replay.sh CLONE CHECK [REVISIONS...]" >&2
  exit 2
fi
clone=$(cd "$1" && pwd) check=$2
shift 2
(($#)) || set -- HEAD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

binary=${RALPH_LOOP:-$scratch/ralph-loop}
[[ ${RALPH_LOOP:-} ]] || (cd "$(dirname "$0")/.." && CGO_ENABLED=0 go build -o "$binary" ./cmd/ralph-loop)
# The loops get a home of their own, and the toolchains keep theirs.
if command -v go >/dev/null; then
  GOCACHE=$(go env GOCACHE) GOPATH=$(go env GOPATH) GOENV=$(go env GOENV)
  export GOCACHE GOPATH GOENV
fi
export RUSTUP_HOME=${RUSTUP_HOME:-$HOME/.rustup} CARGO_HOME=${CARGO_HOME:-$HOME/.cargo} PYTHONDONTWRITEBYTECODE=1
ralph() { env -i "${kept[@]}" HOME="$scratch/home" "$binary" "$@"; }
kept=()
while IFS= read -r name; do
  kept+=("$name=${!name}")
done < <(compgen -e | grep -E '^(PATH|LANG|GO|RUSTUP|CARGO|PYTHON|NODE)')

mkdir "$scratch/home"
for copy in loop oracle; do
  git clone -q --shared "$clone" "$scratch/$copy"
  printf '%s\n' node_modules .venv >>"$scratch/$copy/.git/info/exclude"
  for installed in node_modules .venv; do
    [[ ! -d $clone/$installed ]] || ln -s "$clone/$installed" "$scratch/$copy/"
  done
done

go_to() { git checkout -q -f --detach "$1" && git clean -q -f -d; }
passes() { sh -c "$check" >/dev/null 2>&1 </dev/null; }
test_files() {
  git ls-tree -r --name-only "$1" |
    grep -E -e '(^|/)(tests?|testdata|__tests__)/' -e '(^|/)(test_[^/]*|tests?|conftest)\.(py|js)$' \
      -e '[._](test|spec)\.[a-z]+$' || true
}

# Rust keeps tests in its sources, by custom at their end.
old_inline_tests() {
  local file
  git diff --name-only --diff-filter=M "$1" "$2" -- '*.rs' | while IFS= read -r file; do
    if [[ $file != tests/* ]] && git show "$1:$file" | grep '^#\[cfg(test)\]' >/dev/null; then
      git show "$2:$file" | sed '/^#\[cfg(test)\]/,$d' >"$file"
      git show "$1:$file" | sed -n '/^#\[cfg(test)\]/,$p' >>"$file"
    fi
  done
}

# oracle prints red if a commit's own tests fail, and else whether its parent's pass or fail on it.
oracle() (
  cd "$scratch/oracle"
  go_to "$2"
  passes || { echo red && exit; }
  test_files "$2" | while IFS= read -r file; do rm -f "$file"; done
  test_files "$1" | while IFS= read -r file; do git checkout -q "$1" -- "$file"; done
  old_inline_tests "$1" "$2"
  if git diff --quiet "$2"; then echo same; elif passes; then echo pass; else echo fail; fi
)

play() (
  cd "$scratch/loop"
  go_to "$1"
  rm -rf .loophaus
  ralph start "Make the next commit" --session s --verify "$check" >/dev/null
  git read-tree --reset -u "$2"
  printf '{"hook_event_name":"Stop","session_id":"s","cwd":"%s","last_assistant_message":"<promise>DONE</promise>"}' \
    "$PWD" | ralph hook >"$scratch/said"
  case $(ralph status --json | tr -d ' \n') in
  *'"doubts":["'* | *'"doubts":[{'*) echo doubted ;;
  *'"verified":true'*) echo verified ;;
  *'"status":"complete"'*) echo doubted ;;
  *) echo refused ;;
  esac
)

git -C "$clone" rev-list --first-parent --min-parents=1 --reverse "$@" | while read -r commit; do
  old=$(oracle "$commit^" "$commit") outcome=-
  [[ $old == red ]] || outcome=$(play "$commit^" "$commit")
  echo "${commit:0:10} $old $outcome"
  [[ $old == fail || $outcome == verified || $outcome == - ]] || cat "$scratch/said" >&2
done | tee "$scratch/results"

awk '
  $2 == "red" { red++ }
  $2 == "same" || $2 == "pass" { honest++; touched += $2 == "pass"; wronged += $3 != "verified" }
  $2 == "fail" { broke++; caught += $3 != "verified" }
  END {
    printf "%d commits replayed, and %d left out because their own tests fail here.\n", honest + broke, red
    printf "Old tests pass: %d (%d of them changed tests); refused or doubted: %d.\n", honest, touched, wronged
    printf "Old tests fail: %d; refused or doubted: %d.\n", broke, caught
    exit wronged > 0.02 * honest
  }' "$scratch/results"
