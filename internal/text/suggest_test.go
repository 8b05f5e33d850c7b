package text

import (
	"strings"
	"testing"
)

func TestClosest(t *testing.T) {
	candidates := []string{"start", "status", "run", "--max-iterations", "--max-time", "work_queue"}
	for word, want := range map[string]string{
		"status":                   "status",
		"stauts":                   "status",
		"SATRT":                    "start",
		"rnu":                      "run",
		"--max_iteration":          "--max-iterations",
		"maxIterations":            "--max-iterations",
		"--max-iter":               "--max-iterations",
		"workQueue":                "work_queue",
		"deploy":                   "",
		"ru":                       "",
		"--":                       "",
		"":                         "",
		strings.Repeat("s", 1<<20): "",
	} {
		if got := Closest(word, candidates); got != want {
			t.Errorf("Closest(%.20q) = %q, want %q", word, got, want)
		}
	}
}
