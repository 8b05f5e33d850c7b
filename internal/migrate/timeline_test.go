//go:build unix

package migrate

import (
	"encoding/json"
	"os/exec"
	"slices"
	"testing"

	"ralph-loop/internal/loop"
	"ralph-loop/internal/work"
)

func TestTheListsOfWhoseFileIsWhoseBecomeATimeline(t *testing.T) {
	dir := t.TempDir()
	s := loop.State{ID: "L", Status: loop.Paused, Terms: loop.Terms{Branch: "b"}}
	var repo *work.Repo
	// A plain Save has no timeline, as a checkpoint of release 0.2.0 has none.
	save := func(name, script string) loop.Checkpoint {
		t.Helper()
		cmd := exec.Command("sh", "-ec", script)
		cmd.Dir = dir
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		repo, _ = work.Open(dir)
		saved, err := repo.Save(s, name)
		if err != nil {
			t.Fatal(err)
		}
		return saved
	}
	start := save("0", "git init -q; echo 1 >test; echo 1 >mine; echo 1 >lock")
	resume := save("resume", "echo user >test; echo agent >work")
	record, _ := json.Marshal(map[string]any{
		"id": s.ID, "status": s.Status, "terms": s.Terms,
		"branch": map[string][]string{"changed": {"work"}, "users": {"test"}, "prepared": {"lock"}},
		"progress": map[string]any{
			"original": resume, "last": resume, "tree": resume.Tree, "atRest": true,
			"earlier": []oldBase{{Checkpoint: start, Except: []string{"test"}}, {Checkpoint: resume}},
		},
	})

	s, err := Project{Root: dir, Folder: dir + "/.loophaus"}.Convert(record)
	if err != nil {
		t.Fatal(err)
	}
	latest, holder := repo.Latest(s)
	if holder != work.User {
		t.Errorf("the files are with %q", holder)
	}
	owners := map[work.Hand][]string{work.Agent: {"work"}, work.User: {"mine", "test"}, work.Setup: {"lock"}}
	for owner, want := range owners {
		if got := latest.Uncommitted(owner); !slices.Equal(got, want) {
			t.Errorf("%q owns %v, want %v", owner, got, want)
		}
	}
	changes, err := repo.Diff(s.Progress.Original.Tree, resume.Tree)
	if got := loop.Paths(changes); err != nil || !slices.Equal(got, []string{"work"}) {
		t.Errorf("the agent answers for %v (%v)", got, err)
	}
}
