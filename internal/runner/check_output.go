package runner

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"ralph-loop/internal/fork"
	"ralph-loop/internal/git"
	"ralph-loop/internal/loop"
)

// noteCheckOutput records what has been written in the main tree since it was as before, as the checks' output.
func (f *fanIn) noteCheckOutput(before fileHashes, args ...string) error {
	now, err := hashUncommitted(f.repo.Dir, args...)
	if err != nil {
		return err
	}
	maps.DeleteFunc(now, func(name, hash string) bool {
		earlier, wasDirty := before[name]
		known, wasOutput := f.workLog.CheckOutput[name]
		users := wasDirty && (!wasOutput || known != earlier)
		// A hash starts with the mode, and a folder is never moved.
		return users || strings.HasPrefix(hash, "d") || f.shared.has(name)
	})
	f.workLog.CheckOutput = now
	return nil
}

// isCheckOutput reports whether a file in the main tree is as the checks left it.
func (f *fanIn) isCheckOutput(name string) bool {
	hash, known := f.workLog.CheckOutput[name]
	return known && hash == hashOf(f.repo.Dir, name)
}

// moveCheckOutputAside takes out of the main tree the checks' output that a merge would overwrite. It is kept,
// since an edit that the user made during a check looks the same.
func (f *fanIn) moveCheckOutputAside(m *pendingMerge) error {
	if len(f.workLog.CheckOutput) == 0 {
		return nil
	}
	kinds, err := f.repo.Uncommitted()
	inWay := slices.DeleteFunc(slices.Sorted(maps.Keys(kinds)), func(name string) bool {
		overlaps := func(other string) bool {
			return other == name || strings.HasPrefix(other, name+"/") || strings.HasPrefix(name, other+"/")
		}
		return !slices.ContainsFunc(m.changed, overlaps) || !f.isCheckOutput(name)
	})
	if err != nil || len(inWay) == 0 {
		return err
	}
	folder, err := fork.SetAside(f.run.Store, f.repo.Dir, inWay, "pass"+strconv.Itoa(m.Pass+1))
	if err != nil {
		return err
	}
	f.note("Written during the checks, and in the way of a merge: " + loop.List(inWay) + ". Moved to " + folder)
	tracked := slices.DeleteFunc(inWay, func(name string) bool { return kinds[name] == git.Untracked })
	return f.repo.RestorePaths(m.Before, tracked)
}
