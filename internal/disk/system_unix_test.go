//go:build unix

package disk

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestAFIFOIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "fifo")
	must(t, syscall.Mkfifo(path, 0o600))
	if _, err := Read(path); err == nil {
		t.Error("it was read")
	}
	if Replace(path, nil) == nil {
		t.Error("it was replaced")
	}
}

func TestReplaceKeepsLinksAndMode(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.MkdirAll("dotfiles/agent", 0o755))
	must(t, os.Symlink("dotfiles/agent", "home"))
	must(t, os.Symlink("../real.json", "home/settings.json"))
	must(t, Replace("home/settings.json", []byte("created")))
	must(t, os.Chmod("dotfiles/real.json", 0o660))
	must(t, Replace("home/settings.json", []byte("replaced")))

	wantContent(t, "dotfiles/real.json", "replaced")
	info, err := os.Stat("dotfiles/real.json")
	must(t, err)
	if info.Mode() != 0o660 {
		t.Errorf("the mode is %v", info.Mode())
	}
	must(t, os.Symlink("loop", "loop"))
	if Replace("loop", nil) == nil {
		t.Error("a loop of links was written to")
	}
}

func TestReplaceClearsWhatAKilledWriterLeft(t *testing.T) {
	t.Chdir(t.TempDir())
	draft, err := createDraft("state.json", 0o644)
	must(t, err)
	must(t, Replace("state.json", []byte("while it lives")))
	wantFiles(t, ".", 2)
	must(t, draft.Close())
	must(t, Replace("state.json", []byte("once it is dead")))
	wantFiles(t, ".", 1)
}

func TestReplaceDoesNotFollowALinkInPlaceOfItsDraft(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("other", []byte("untouched"), 0o600))
	must(t, os.Symlink("other", ".state.json.ralph0.tmp"))
	must(t, Replace("state.json", []byte("new")))
	wantContent(t, "other", "untouched")
	wantContent(t, "state.json", "new")
}
