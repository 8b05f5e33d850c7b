package host

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"ralph-loop/internal/git"
)

func TestTheCopyHasNoInstructionsAndNoWayOut(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	root := t.TempDir()
	c := Confinement{Guard: Guard{Root: root, Scratch: t.TempDir()}, Handout: ".loophaus/x.diff"}
	ignore := []byte("built\n")
	for _, name := range []string{
		".gitignore", "GEMINI.md", "src/gemini.md", "src/a.go", "built/a", ".loophaus/state.json", ".loophaus/x.diff",
	} {
		path := filepath.Join(root, name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, ignore, 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	want := []string{".gitignore", ".loophaus/x.diff", "GEMINI.md.txt", "src/a.go", "src/gemini.md.txt"}
	if os.Symlink(root, filepath.Join(root, "up")) == nil {
		want = append(want, "up")
	}
	err := cmp.Or(git.In(root).Do("init", "-q"), c.ReadCopy(t.Context()))
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	err = fs.WalkDir(os.DirFS(c.Project), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			got = append(got, path)
		}
		return err
	})
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("the copy has %q, %v", got, err)
	}

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if c.ReadCopy(ctx) == nil {
		t.Error("a cancel did not end the copying")
	}
}
