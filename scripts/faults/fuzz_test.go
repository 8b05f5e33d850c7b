//go:build faults && linux

package faults

import (
	"io/fs"
	"os"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const repository = "../.."

// fuzzTargets lists every target in the repository, as PACKAGE/NAME.
func fuzzTargets(t *testing.T) (targets []string) {
	declaration, tree := regexp.MustCompile(`(?m)^func (Fuzz\w*)\(\w+ \*testing\.F\)`), os.DirFS(repository)
	must(t, fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && (entry.Name()[0] == '.' || entry.Name() == "node_modules"):
			return fs.SkipDir
		case !strings.HasSuffix(name, "_test.go"):
			return nil
		}
		source, err := fs.ReadFile(tree, name)
		for _, match := range declaration.FindAllSubmatch(source, -1) {
			targets = append(targets, path.Join(path.Dir(name), string(match[1])))
		}
		return err
	}))
	return targets
}

func TestEveryParserHasAFuzzTarget(t *testing.T) {
	targets := fuzzTargets(t)
	for parser, target := range map[string]string{
		"typed arguments":                     "internal/config/FuzzTyped",
		"the promise and a reply's checklist": "internal/reply/FuzzRead",
		"prd.json and Markdown checklists":    "internal/queue/FuzzMarks",
		"Markdown plans":                      "internal/queue/FuzzMarks",
		"YAML lists and BMAD sprints":         "internal/queue/FuzzMarks",
		"JSON Lines and Beads":                "internal/queue/FuzzMarks",
		"transcripts":                         "internal/host/claude/FuzzTranscript",
		"loop plans":                          "internal/config/FuzzPlan",
		"criteria":                            "internal/criteria/FuzzParse",
		"the official plugin's state":         "state/FuzzOfficial",
		"the state file":                      "state/FuzzStateFile",
		"the journal":                         "state/FuzzJournal",
	} {
		if !slices.Contains(targets, target) {
			t.Errorf("nothing fuzzes %s: %s is gone", parser, target)
		}
	}
}

func TestFuzzing(t *testing.T) {
	if testing.Short() {
		t.Skip("fuzzing takes minutes and cannot be seeded; `go test ./...` runs each target's seeds and findings")
	}
	for _, target := range fuzzTargets(t) {
		t.Run(target, func(t *testing.T) {
			out, err := fuzz(target)
			if err != nil && strings.Contains(out, "context deadline exceeded") && !strings.Contains(out, "Failing input") {
				t.Log("Go's fuzzer tripped over its own time limit, with no finding, so it runs again")
				out, err = fuzz(target)
			}
			if err != nil || !strings.Contains(out, "execs:") {
				t.Fatalf("%v\n%s", err, out)
			}
		})
	}
}

func fuzz(target string) (string, error) {
	cmd := exec.Command("go", "test", "./"+path.Dir(target), "-run=^$", "-fuzz=^"+path.Base(target)+"$", "-fuzztime=10s", "-fuzzminimizetime=1s")
	cmd.Dir = repository
	out, err := cmd.CombinedOutput()
	return string(out), err
}
