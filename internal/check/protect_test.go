package check

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func write(t *testing.T, root, name, text string) {
	t.Helper()
	name = filepath.Join(root, name)
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func newProject(t *testing.T, repositories ...string) string {
	t.Helper()
	root := t.TempDir()
	for _, name := range strings.Fields("a_test.go p/b_test.go p/b.go tests/x.py tests/u/y.py tests/__pycache__/x.pyc app/[id]/page.ts .loophaus/s.go out/gen.go") {
		write(t, root, name, name)
	}
	write(t, root, ".gitignore", "out/\n")
	for _, dir := range repositories {
		if err := exec.Command("git", "init", "-q", filepath.Join(root, dir)).Run(); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func TestSnapshot(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	root := newProject(t, ".", "tests/u")
	for glob, want := range map[string]string{
		"*_test.go":              "a_test.go p/b_test.go",
		"./*_test.go":            "a_test.go",
		"**/*.go":                "a_test.go p/b.go p/b_test.go",
		"tests":                  "tests/u/y.py tests/x.py",
		"tests/":                 "tests/u/y.py tests/x.py",
		"tests/**":               "tests/u/y.py tests/x.py",
		"tests/*.{py,js}":        "tests/x.py",
		"app/[id]":               "app/[id]/page.ts",
		"out/gen.go":             "out/gen.go",
		filepath.Join(root, "p"): "p/b.go p/b_test.go",
		"out":                    "matches no file",
		"../*":                   "matches no file",
		"":                       "matches no file",
		".loophaus/s.go":         "matches no file",
		"[":                      "not a valid glob",
	} {
		pinned, err := PinFiles(root, []string{glob})
		if got := strings.Join(slices.Sorted(maps.Keys(pinned)), " "); got != want && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%q: got %q, %v; want %q", glob, got, err, want)
		}
	}
}

func TestChangedWithoutGit(t *testing.T) {
	root := newProject(t)
	pinned, err := PinFiles(root, []string{"tests", "*_test.go"})
	if err != nil {
		t.Fatal(err)
	}
	write(t, root, "tests/x.py", "tests/X.py")
	write(t, root, "a_test.go", "a_test.go")
	write(t, root, "tests/__pycache__/x.pyc", "")
	write(t, root, "tests/new.py", "")
	if err := os.RemoveAll(filepath.Join(root, "p")); err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(ChangedFiles(root, pinned)); got != "[{p/b_test.go deleted} {tests/x.py modified}]" {
		t.Error(got)
	}
}
