package shell

import (
	"fmt"
	"testing"
)

func TestInvocations(t *testing.T) {
	for line, want := range map[string]string{
		`a "b c" d\ e $'f\'g' "\$h\i"`:       `[["a" "b c" "d e" "f'g" "$h\\i"]]`,
		`cat ~/a "$HOME/b" ${HOME}/c`:        `[["cat" "~/a" "$HOME/b" "${HOME}/c"]]`,
		`. "$(dirname "$0")/lib.sh" >log`:    `[["dirname" "$0"] ["." "$/lib.sh"] ["$/lib.sh"]]`,
		"A=1 time -v make\r\n":               `[["time" "-v" "make"] ["make"]]`,
		"for f in a b; do [[ -f c ]]; done":  `[["[[" "c"] ["for" "a" "b"]]`,
		"case $1 in a) b;; esac; f() { c; }": `[["b"] ["c"]]`,
		// Make hands the shell such pieces.
		"cc -o $@ $< # a note":    `[["cc" "-o" "$@" "$<"]]`,
		"if ./check.sh 'a'; then": `[["./check.sh" "a"]]`,
	} {
		if got := fmt.Sprintf("%q", Invocations(line)); got != want {
			t.Errorf("%s: got %s, want %s", line, got, want)
		}
	}
}

func TestAssignments(t *testing.T) {
	for line, want := range map[string]string{
		`A=1 B="x y" C='$z' make`:            `[{"A" "1"} {"B" "x y"} {"C" "$z"}]`,
		`A=; export -n B=a\ b C "D=e=f"`:     `[{"A" ""} {"B" "a b"} {"D" "e=f"}]`,
		"sudo -u me env -i A=1 make B=2":     `[{"A" "1"}]`,
		`sh -c 'A="1" x && bash -c "B=2 y"'`: `[{"A" "1"} {"B" "2"}]`,
		`A=$B C="$(D=1 cat key)" x`:          `[{"D" "1"} {"A" "$B"} {"C" "$"}]`,
		`A="1" make )`:                       `[{"A" "1"}]`,
		`echo A=1 "B=2" --c=3; ./a=b # D=4`:  `[]`,
	} {
		if got := fmt.Sprintf("%q", Read(line).Assignments); got != want {
			t.Errorf("%s: got %s, want %s", line, got, want)
		}
	}
}
