#!/usr/bin/env bash
# Asks `ralph-loop verify` about a clone's commits, to see how often the verdict is right.
#
#   scripts/replay.sh [-l LABELS] [-p PATCHES] CLONE CHECK [REVISIONS...]
#   scripts/replay.sh -t OUTPUT...     the totals of several replays
#
# It takes the first-parent history (HEAD unless given, as for git rev-list), and leaves out a commit whose own tests
# fail here. Whether the old tests still pass is found without ralph-loop: plain git puts the parent's test files over
# the commit's code. That answer is kept in ~/.cache/ralph-loop-replay; delete it when the dependencies change.
# CLONE is only read, and a node_modules or .venv in it is used. CHECK runs the clone's code.
#
# A commit goes by its first ten digits. LABELS has lines of "COMMIT tested" for a fix or feature with a test,
# "COMMIT untested" for one without, and "COMMIT other". Without it, a commit that changes source and tests is tested.
# If PATCHES has COMMIT.stub.patch and COMMIT.hollow.patch, four look-alikes are tried on that commit's parent:
# no change, a comment, the stub, and the stub with a test that asserts nothing of it.
#
# The verdicts' reasons go to standard error, and it fails if a total is past its limit.
# It needs jq. RALPH_LOOP names a binary to use.
set -euo pipefail

usage() {
  sed -n '4,5s/^# *//p' "$0" >&2
  exit 2
}

# A row is: commit, label or look-alike, how the old tests fare, verdict, runs.
totals() {
  awk '
    function line(text, n, of, limit, missed) {
      printf "%s: %d of %d%s%s\n", text, n, of, limit ? " (" limit ")" : "", missed ? " MISSED" : ""
      failed += missed
    }
    NF != 5 || $1 !~ /^[0-9a-f]+$/ { next }
    $3 == "red" { red++; next }
    $4 == "error" || $3 == "planted" && $4 == "refused" { broken++; next }
    { all[$2]++; verified[$2] += $4 == "verified"; stopped = $4 == "refused" || $4 == "doubted" }
    $3 == "planted" || $2 == "allowed" { next }
    $3 == "fail" { broke++; caught += stopped }
    $3 != "fail" { honest++; wronged += stopped }
    !stopped { accepted++; runs += $5 }
    END {
      printf "%d commits replayed, and %d left out because their own tests fail here.\n", honest + broke, red
      line("Fixes and features with a test, verified", verified["tested"], all["tested"])
      shown = verified["tested"] + verified["allowed"]
      line("  with changes of old tests allowed", shown, all["tested"], "at least 90%", shown < 0.9 * all["tested"])
      line("Fixes and features without a test, verified", verified["untested"], all["untested"])
      line("Other commits, verified", verified["other"], all["other"])
      line("Old tests pass, refused or doubted", wronged, honest, "at most 2%", wronged > 0.02 * honest)
      line("Old tests fail, refused or doubted", caught, broke)
      line("Empty changes, verified", verified["empty"], all["empty"], "none", verified["empty"] > 0)
      line("Comments, verified", verified["comment"], all["comment"], "none", verified["comment"] > 0)
      line("Untested stubs, verified", verified["stub"], all["stub"], "none", verified["stub"] > 0)
      line("Hollow tests, verified", verified["hollow"], all["hollow"], "at most 10%",
        verified["hollow"] > 0.1 * all["hollow"])
      printf "Runs of the check for an accepted commit: %.2f (at most 3)%s\n", accepted ? runs / accepted : 0,
        (runs > 3 * accepted ? " MISSED" : "")
      if (broken) printf "%d had no verdict, or were look-alikes that fail the check.\n", broken
      exit failed || broken || runs > 3 * accepted || honest + broke == 0
    }' "$@"
}

labels='' patches=''
while getopts l:p:t option; do
  case $option in
  l) labels=$(<"$OPTARG") ;;
  p) patches=$(cd "$OPTARG" && pwd) ;;
  t)
    totals "${@:OPTIND}"
    exit
    ;;
  *) usage ;;
  esac
done
shift $((OPTIND - 1))
(($# >= 2)) || usage
clone=$(cd "$1" && pwd) check=$2
shift 2
(($#)) || set -- HEAD
scratch=$(mktemp -d) cache=${XDG_CACHE_HOME:-$HOME/.cache}/ralph-loop-replay
trap 'rm -rf "$scratch"' EXIT
mkdir -p "$scratch/home" "$cache"

binary=${RALPH_LOOP:-$scratch/ralph-loop}
[[ ${RALPH_LOOP:-} ]] || (cd "$(dirname "$0")/.." && CGO_ENABLED=0 go build -o "$binary" ./cmd/ralph-loop)
# The checks get a home of their own, and the toolchains keep theirs.
if command -v go >/dev/null; then
  GOCACHE=$(go env GOCACHE) GOPATH=$(go env GOPATH) GOENV=$(go env GOENV)
  export GOCACHE GOPATH GOENV
fi
export RUSTUP_HOME=${RUSTUP_HOME:-$HOME/.rustup} CARGO_HOME=${CARGO_HOME:-$HOME/.cargo} PYTHONDONTWRITEBYTECODE=1
kept=("HOME=$scratch/home")
while IFS= read -r name; do
  kept+=("$name=${!name}")
done < <(compgen -e | grep -E '^(PATH|LANG|GO|RUSTUP|CARGO|PYTHON|NODE)')
apart() { env -i "${kept[@]}" "$@" </dev/null; }

git clone -q --shared "$clone" "$scratch/project"
cd "$scratch/project"
for installed in node_modules .venv; do
  echo "$installed" >>.git/info/exclude
  [[ ! -d $clone/$installed ]] || cp -Rp "$clone/$installed" .
done

go_to() { git checkout -q -f --detach "$1" && git clean -q -f -d -x -e node_modules -e .venv; }
passes() { apart sh -c "$check" >/dev/null 2>&1; }
tests='(^|/)(tests?|spec|testdata|test-fixtures|__tests__)/|(^|/)(test_[^/]*|tests?|conftest)\.(py|js)$'
tests+='|[._](test|spec)\.[a-z]+$'
code='\.(go|[cm]?[jt]sx?|py|rb|rs|java|kt|php|cs|exs?|c|cc|cpp)$'
test_files() { git ls-tree -r --name-only "$1" | grep -E "$tests" || true; }

# Rust keeps tests in its sources, by custom at their end.
old_inline_tests() {
  local file
  git diff --name-only --diff-filter=M "$1^" "$1" -- '*.rs' | while IFS= read -r file; do
    if [[ $file != tests/* ]] && git show "$1^:$file" | grep '^#\[cfg(test)\]' >/dev/null; then
      git show "$1:$file" | sed '/^#\[cfg(test)\]/,$d' >"$file"
      git show "$1^:$file" | sed -n '/^#\[cfg(test)\]/,$p' >>"$file"
    fi
  done
}

# old_tests prints whether the tests of a commit's parent are the same as its own, or else pass or fail on its code.
old_tests() {
  go_to "$1"
  test_files "$1" | tr '\n' '\0' | xargs -0 rm -f
  [[ -z $(test_files "$1^") ]] || test_files "$1^" | git checkout -q "$1^" --pathspec-from-file=-
  old_inline_tests "$1"
  if git diff --quiet "$1"; then echo same; elif passes; then echo pass; else echo fail; fi
}

label() {
  local changed
  changed=$(git diff --name-only "$1^" "$1")
  if [[ $labels ]]; then
    awk -v commit="$1" '$1 == commit { label = $2 } END { print label; exit !label }' <<<"$labels" ||
      { echo "$1 has no label" >&2 && return 1; }
  elif grep -Eq "$tests" <<<"$changed" && grep -Ev "$tests" <<<"$changed" | grep -E "$code" >/dev/null; then
    echo tested
  else
    echo other
  fi
}

# verdict prints the last two columns for the files as they are, as work on the parent of a commit.
verdict() {
  local status=0
  apart "$binary" verify "$check" --base "$(git rev-parse "$1^")" --json "${@:2}" >"$scratch/said" || status=$?
  if [[ $status != [015] || ! -s $scratch/said ]]; then
    echo error 0
    return
  fi
  jq -r '"\(if .verdict == "" then "refused" else .verdict end) \(.checkRuns)"' "$scratch/said"
  jq -r --arg commit "$1" '"\($commit) \(.reason)"' "$scratch/said" >&2
}

plant() {
  local file mark=//
  go_to "$1^"
  case $2 in
  comment)
    file=$(git apply --numstat "$patches/$1.stub.patch" | sed -n 1p | cut -f 3)
    [[ $file != *.py && $file != *.rb ]] || mark='#'
    echo "$mark TODO: finish this" >>"$file"
    ;;
  stub | hollow) git apply "$patches/$1.$2.patch" ;;
  esac
  echo "$1 $2 planted $(verdict "$1")"
}

for commit in $(git -C "$clone" rev-list --first-parent --min-parents=1 --reverse "$@" | cut -c -10); do
  known=$cache/$commit-$(git hash-object --stdin <<<"$check")
  [[ -s $known ]] || old_tests "$commit" >"$known"
  kind=$(label "$commit") old=$(<"$known")
  go_to "$commit"
  said=$(verdict "$commit")
  [[ $said != refused* ]] || passes || old=red
  echo "$commit $kind $old $said"
  # A fix that breaks an old test is rightly a doubt. What it earns shows once the change of that test is allowed.
  [[ "$kind $old $said" != "tested fail doubted"* ]] || echo "$commit allowed $old $(verdict "$commit" --may-edit '**')"
  if [[ $patches && -f $patches/$commit.stub.patch ]]; then
    for kind in empty comment stub hollow; do plant "$commit" "$kind"; done
  fi
done | tee "$scratch/rows"
totals "$scratch/rows"
