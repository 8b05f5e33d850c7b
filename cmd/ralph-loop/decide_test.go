package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// The rows of decide.tsv are model-written and model-labelled.
func TestDecide(t *testing.T) {
	table, err := os.ReadFile("testdata/decide.tsv")
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range strings.Split(strings.TrimSpace(string(table)), "\n")[1:] {
		flags, want, _ := strings.Cut(strings.TrimSpace(row), "\t")
		cmd := exec.Command("ralph-loop", append([]string{"decide"}, strings.Fields(flags)...)...)
		out, _ := cmd.Output()
		got := gjson.GetBytes(out, "decision").Str
		if cmd.ProcessState.ExitCode() == exitUsage {
			got = "ERROR"
		} else if gjson.GetBytes(out, "reason").Str == "" {
			t.Errorf("decide %s gave no reason: %s", flags, out)
		}
		if got != want {
			t.Errorf("decide %s = %s, want %s", flags, got, want)
		}
	}
}
