package runner

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ralph-loop/internal/judge"
	"ralph-loop/internal/report"
)

func TestOnlyAParallelRunSpeaksOfMerging(t *testing.T) {
	for parallel, want := range map[bool]string{false: "not taken: why", true: "not merged: why"} {
		out, err := os.Create(filepath.Join(t.TempDir(), "out"))
		if err != nil {
			t.Fatal(err)
		}
		var result judge.Result
		result.Rejected = "why"
		NewDisplay(out, out, false).judged(report.View{}, result, parallel)
		_ = out.Close()
		if got, _ := os.ReadFile(out.Name()); !strings.Contains(string(got), want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
