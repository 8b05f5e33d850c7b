package timeline

import (
	"errors"
	"maps"

	"ralph-loop/internal/check"
	"ralph-loop/internal/disk"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/work"
	"ralph-loop/state"
)

// ProtectedNow returns the present hashes of a loop's protected files.
func ProtectedNow(store *state.Store, s loop.State) map[string]string {
	if !disk.Exists(store.Root) {
		return s.Protected
	}
	return Repinned(s.Protected, hashesOf(store.Root, loop.Paths(check.ChangedFiles(store.Root, s.Protected))))
}

// OthersProtected returns the new hashes of the protected files that the user or a pull has changed, and nobody else.
func OthersProtected(root string, repo *work.Repo, s loop.State, now loop.Checkpoint) map[string]string {
	if len(s.Protected) == 0 || repo == nil {
		return nil
	}
	start, errStart := repo.Read(s.ID, "0")
	from, errCarry := repo.Carried(s.ID, start.Checkpoint, now)
	if errors.Join(errStart, errCarry) != nil || from.Tree == start.Tree {
		return nil
	}
	theirs, errTheirs := repo.Diff(start.Tree, from.Tree)
	rest, err := repo.Diff(from.Tree, now.Tree)
	if errors.Join(errTheirs, err) != nil {
		return nil
	}
	changed := ChangedAmong(theirs, loop.Paths(check.ChangedFiles(root, s.Protected)))
	return hashesOf(root, loop.Without(changed, loop.Paths(rest)))
}

// hashesOf has an empty hash for a file that is gone.
func hashesOf(root string, names []string) map[string]string {
	hashes := map[string]string{}
	for _, name := range names {
		hashes[name] = check.HashFile(root, name)
	}
	return hashes
}

// Repinned returns some pins with new hashes. An empty hash drops its file.
func Repinned(pins, hashes map[string]string) map[string]string {
	if len(pins) == 0 {
		return pins
	}
	pins = maps.Clone(pins)
	maps.Copy(pins, hashes)
	maps.DeleteFunc(pins, func(_, hash string) bool { return hash == "" })
	return pins
}
