package state

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
	"time"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/loop"
)

// spellings makes a project called "My App", and returns a function that spells its path with another name.
func spellings(t *testing.T) (as func(name string) string) {
	parent := disk.RealPath(scratch(t).Root)
	as = func(name string) string { return filepath.Join(parent, name) }
	put(t, At(as("My App")).Path(), sixFields)
	if !disk.MayIgnoreCase || !disk.Exists(as("my app")) {
		t.Skip("the temporary folder's volume tells letter cases apart")
	}
	return as
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestWhatIsKeptForAProjectIsFoundInAnyLetterCase(t *testing.T) {
	as := spellings(t)
	first := At(as("My App"))
	_, err := first.Update(func(change *Change) error { change.Allowed = []string{"make"}; return countPass(change) })
	must(t, err)
	first.Once("a notice")
	must(t, ApprovalOf(filepath.Join(first.Root, "settings")).Grant("content"))
	inWorktree, err := first.NewWorktree("branch", "")
	must(t, err)
	must(t, inWorktree.starting.Unlock())

	// Windows finds the spelling on disk by itself, so that has to change too.
	must(t, os.Rename(as("My App"), as("moved")))
	must(t, os.Rename(as("moved"), as("MY APP")))
	second := At(as("my APP"))
	s, err := second.Peek()
	must(t, err)
	for what, found := range map[string]bool{
		"pin": second.HasPin(), "approved command": len(s.Allowed) == 1, "note": !second.Once("a notice"),
		"approved settings": ApprovalOf(filepath.Join(second.Root, "settings")).Covers("content"),
		"worktree":          len(second.Worktrees()) == 1,
		"single store":      len(Around(second.Root, first.Root)) == 1,
		"root":              RootOf(filepath.Join(second.Root, "src"), first.Root) == first.Root,
	} {
		if !found {
			t.Error("the other spelling has no", what)
		}
	}
}

func TestThePinsOfRelease010AreFoundInAnyLetterCase(t *testing.T) {
	as := spellings(t)
	// That release named a pin by the hash of the path as it was spelled. The newest is the project's.
	for name, age := range map[string]time.Duration{"MY APP": 2 * time.Hour, "My app": time.Hour, "My App": 3 * time.Hour, "Other": 0} {
		stem := filepath.Join(UserFolder(), Hash([]byte(as(name))))
		pinned := pin{Format: 1, Root: as(name), After: Hash([]byte(sixFields)), Loop: loop.State{ID: "1", Allowed: []string{name}}}
		line, err := json.Marshal(pinned)
		must(t, err)
		put(t, stem+".jsonl", string(line)+"\n")
		put(t, stem+".told", string(noteLine(name)))
		must(t, os.Chtimes(stem+".jsonl", time.Time{}, time.Now().Add(-age)))
	}
	for _, name := range []string{"My App", "my app", "MY APP"} {
		store := At(as(name))
		if s, err := store.Peek(); err != nil || len(s.Allowed) != 1 || s.Allowed[0] != "My app" || store.Once("My app") {
			t.Errorf("%s has the commands %q, or lacks the note (%v)", name, s.Allowed, err)
		}
	}
	if all := All(); len(all) != 1 {
		t.Errorf("it is listed %d times", len(all))
	}
}
