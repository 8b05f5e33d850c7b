package shell

import (
	"strings"
	"testing"
)

func TestHiddenStatus(t *testing.T) {
	for line, want := range map[string]string{
		"make test | tee log": "tee", "make test 2>&1 | tail -n 20 && make lint": "tail", "(make; make test) | cat": "cat",
		"go test | grep -v ^ok": "grep", "make | tee log | xcpretty": "xcpretty", `bash -c 'make | tee log'`: "tee",
		"make test || true": "true", "make test; echo done": "echo", "go test &> /dev/null": "&>", "make test &": "&",
		"make || exit 0": "exit 0", "make; exit 0": "exit 0", "make || exit 1; exit 0": "", "make && exit 0": "",
		"make || (echo failed)": "echo", "make\necho done": "echo", "A=1 sh -c 'make | tee log'": "tee", "time make | tee log": "tee",
		"make | tail; s=$?; rm log; exit $s": "tail", "make | tail; exit $?": "tail", "make | tail; exit": "tail",
		"make | tail || s=1; exit $s": "tail", "make | tail; make lint": "tail", "{ make | tail; }; s=$?; exit $s": "tail",
		"if make | tail; then s=0; fi; exit $s": "tail", "make | tail; test -f out": "tail",

		"make >log; s=$?; grep FAIL log | tail; rm log; exit $s": "", "make >log || { grep FAIL log | tail; exit 1; }": "",
		"make >log; s=$?; if [ $s != 0 ]; then sort log | tail; else sort log | head; fi; [ $s = 0 ]": "",
		"make; s=$?; test -f log && sort log | tail; exit $s":                                         "", "bash -c 'make | tail; exit ${PIPESTATUS[0]}'": "",
		"make test || make retry": "", "make test && echo done": "", `grep 'a|b' x`: "", "go test | grep -q PASS": "",
		"./prog | sort | diff - want": "", `test "$(ls | wc -l)" = 3`: "", "echo 2+2 | ./calc": "", "make >log 2>&1": "",
		"set -o pipefail; make | tee log": "", `bash -o pipefail -c 'make | tee log'`: "", "set -e; make; echo done": "",
		"make || exit 1; echo done": "", "git ls-files | xargs shellcheck": "", "true": "", "": "",
		"./server & make test": "", "bash -c 'make &>log'": "", "make && make test": "",
		"ls | while read f; do cc $f; done": "", "make | LC_ALL=C grep -q ok": "", "if exist x (make | more)": "",
	} {
		if got, _ := HiddenStatus(line); (got == "") != (want == "") || want != "" && !strings.Contains(got, "`"+want+"`") {
			t.Errorf("%s: got %q, want %q named", line, got, want)
		}
	}
}

func TestTheLineToTypeInstead(t *testing.T) {
	for line, want := range map[string]string{
		"make test 2>&1 | tail -n 20 && make lint": "make test 2>&1 && make lint", "make | tee log | xcpretty": "make",
		`bash -c 'make | tee log'`: `bash -c 'make'`, "make test || true": "make test", "make; echo done": "make",
		"go test &> /dev/null": "go test", "make test &": "make test", "make || (echo failed)": "make",
	} {
		if _, got := HiddenStatus(line); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func TestNeedsBash(t *testing.T) {
	for line, want := range map[string]string{
		"source .venv/bin/activate && pytest": "source", "cd a; if [[ -f x ]]; then make; fi": "[[", "set -eo pipefail; make": "pipefail",
		". .venv/bin/activate": "", "bash -c 'source env.sh'": "", "pytest --source x": "", "make source": "",
	} {
		if got, _ := NeedsBash(line); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}
