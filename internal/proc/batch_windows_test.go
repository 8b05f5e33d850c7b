package proc

import (
	"os/exec"
	"strings"
	"testing"
)

func TestBatchWords(t *testing.T) {
	for argument, want := range map[string]string{
		"--print": "--print", `C:\a\`: `C:\a\`, "": `""`, "a&b": `"a&b"`, `C:\a&b\`: `"C:\a&b\\"`, `{"a":1}`: `{\"a\":1}`,
		`{"a":"b|c"}`: `"{""a"":""b|c""}"`, `a\"b`: `"a\\""b"`, "%PATH%": `"%%cd:~,%PATH%%cd:~,%"`,
	} {
		if got := batchWord(argument); got != want {
			t.Errorf("%s became %s, want %s", argument, got, want)
		}
	}
}

func TestABatchFileIsNotGivenALineBreak(t *testing.T) {
	err := Run(t.Context(), &exec.Cmd{Path: `C:\host.CMD`, Args: []string{"host", "one\ntwo"}})
	if err == nil || !strings.Contains(err.Error(), "line break") {
		t.Fatal(err)
	}
}
