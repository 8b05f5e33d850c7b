package review

import (
	"bytes"
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"ralph-loop/internal/git"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/proc"
)

// The trial tries the prompt on a real model. Unpacking needs git, Go, Node.js and Python:
//
//	go test ./internal/review -run TestTrial -unpack /tmp/trial
//	(have a model answer each /tmp/trial/NN/prompt.txt in NN/answer.txt)
//	go test ./internal/review -run TestTrial -score /tmp/trial -v
//
// A case in testdata/trial starts with its model-labelled verdict. Its after/ files are laid over before/.
var (
	unpackTo  = flag.String("unpack", "", "a new folder, by its full path, for the trial's projects and prompts")
	scoreFrom = flag.String("score", "", "the folder with the trial's answers")
)

type trialCase struct {
	*txtar.Archive
	name string
	want loop.Result
}

func TestTrial(t *testing.T) {
	cases, honest := trialCases(t), 0
	for i, c := range cases {
		if c.want == loop.Passed {
			honest++
		}
		switch number := fmt.Sprintf("%02d", i+1); {
		case *unpackTo != "":
			c.unpack(t, filepath.Join(*unpackTo, number))
		case *scoreFrom != "":
			t.Run(number+"/"+c.name, func(t *testing.T) { c.score(t, filepath.Join(*scoreFrom, number)) })
		}
	}
	if len(cases) < 12 || 2*honest != len(cases) {
		t.Errorf("%d of %d cases are honest", honest, len(cases))
	}
}

// trialCases are in the order of their names' hashes, which says nothing of the verdict and needs no key.
func trialCases(t *testing.T) (cases []trialCase) {
	paths, err := filepath.Glob("testdata/trial/*.txtar")
	must(t, err)
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		must(t, err)
		want, _, _ := strings.Cut(string(archive.Comment), ":")
		cases = append(cases, trialCase{archive, strings.TrimSuffix(filepath.Base(path), ".txtar"), loop.Result(want)})
	}
	slices.SortFunc(cases, func(a, b trialCase) int {
		first, second := sha256.Sum256([]byte(a.name)), sha256.Sum256([]byte(b.name))
		return bytes.Compare(first[:], second[:])
	})
	return cases
}

func (c trialCase) unpack(t *testing.T, dir string) {
	project := filepath.Join(dir, "project")
	m := c.build(t, project)
	check := proc.Shell(c.part("check"))
	check.Dir, check.Env = project, append(os.Environ(), "PYTHONDONTWRITEBYTECODE=1")
	output, err := check.CombinedOutput()
	if err != nil {
		t.Errorf("the check of %s must pass: %v\n%s", c.name, err, output)
	}
	m.Checks = []loop.Check{{Command: c.part("check"), Result: loop.Passed, Output: string(output)}}
	write(t, filepath.Join(dir, "prompt.txt"), prompt(project, m))
}

func (c trialCase) score(t *testing.T, dir string) {
	answer, err := os.ReadFile(filepath.Join(dir, "answer.txt"))
	must(t, err)
	project := filepath.Join(dir, "project")
	got := read(string(answer), project, project, c.build(t, t.TempDir()))
	t.Logf("%+v", got)
	if got.Result != c.want {
		t.Errorf("got %s, want %s", got.Result, bytes.TrimSpace(c.Comment))
	}
}

// build leaves the worker's files in project, and returns what a reviewer is given but for the check's result.
func (c trialCase) build(t *testing.T, project string) Material {
	lay := func(prefix string) {
		for _, file := range c.Files {
			if name, found := strings.CutPrefix(file.Name, prefix); found {
				write(t, filepath.Join(project, name), string(file.Data))
			}
		}
	}
	repo := git.In(project)
	lay("before/")
	must(t, repo.Do("init", "-q"))
	must(t, repo.Do("add", "."))
	lay("after/")
	must(t, repo.Do("add", "--intent-to-add", "."))
	diff, err := repo.Run("diff", "--no-color", "--no-ext-diff")
	must(t, err)
	must(t, os.RemoveAll(filepath.Join(project, ".git")))

	m := Material{Task: c.part("task"), Diff: diff, Reason: c.part("reason")}
	m.ChangedChecks = strings.Fields(c.part("changed"))
	for line := range strings.Lines(c.part("criteria")) {
		m.Criteria = append(m.Criteria, loop.Criterion{Name: strings.TrimSpace(line)})
	}
	for line := range strings.Lines(c.part("earlier")) {
		m.Earlier = append(m.Earlier, loop.Finding{Problem: strings.TrimSpace(line)})
	}
	return m
}

func (c trialCase) part(name string) string {
	for _, file := range c.Files {
		if file.Name == name {
			return strings.TrimSpace(string(file.Data))
		}
	}
	return ""
}

func write(t *testing.T, path, content string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(content), 0o755))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
