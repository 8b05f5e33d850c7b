package state

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAnEmptyDotGitMakesNoProject(t *testing.T) {
	top := t.TempDir()
	put(t, filepath.Join(top, ".git", "HEAD"), "ref: refs/heads/main\n")
	put(t, filepath.Join(top, "file", ".git"), "")
	put(t, filepath.Join(top, "linked", ".git"), "gitdir: elsewhere\n")
	if err := os.MkdirAll(filepath.Join(top, "folder", ".git"), 0o700); err != nil {
		t.Fatal(err)
	}
	for dir, want := range map[string]string{"folder": "", "file": "", "linked": "linked"} {
		if got := RootOf(filepath.Join(top, dir, "src"), ""); got != filepath.Join(top, want) {
			t.Errorf("the root above %s is %s", dir, got)
		}
	}
}
