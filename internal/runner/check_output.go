package runner

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"ralph-loop/internal/loop"
)

// noteCheckOutput records what has been written in the main tree since it was as before, as the checks' output.
func (f *fanIn) noteCheckOutput(before fileHashes, args ...string) error {
	now, err := f.hashUncommitted(f.top, args...)
	if err != nil {
		return err
	}
	maps.DeleteFunc(now, func(name, stamp string) bool {
		earlier, wasDirty := before[name]
		known, wasResidue := f.journal.CheckOutput[name]
		users := wasDirty && (!wasResidue || known != earlier)
		// A stamp starts with the mode, and a folder is never moved.
		return users || strings.HasPrefix(stamp, "d") || slices.Contains(f.shared.paths(), name)
	})
	f.journal.CheckOutput = now
	return nil
}

// isCheckOutput reports whether a file in the main tree is as the checks left it.
func (r *repo) isCheckOutput(residue fileHashes, name string) bool {
	stamp, known := residue[name]
	return known && stamp == r.hashOf(r.top, name)
}

// moveCheckOutputAside takes out of the main tree the checks' output that a trial would overwrite. It is kept,
// since an edit that the user made during a check looks the same.
func (f *fanIn) moveCheckOutputAside(t *pendingMerge) error {
	if len(f.journal.CheckOutput) == 0 {
		return nil
	}
	incoming, err := f.differs(t.Before, t.After)
	if err != nil {
		return err
	}
	codes, err := f.status(f.top)
	if err != nil {
		return err
	}
	var inWay, tracked []string
	for _, name := range slices.Sorted(maps.Keys(codes)) {
		overlaps := func(other string) bool {
			return other == name || strings.HasPrefix(other, name+"/") || strings.HasPrefix(name, other+"/")
		}
		if slices.ContainsFunc(incoming, overlaps) && f.isCheckOutput(f.journal.CheckOutput, name) {
			if inWay = append(inWay, name); codes[name] != untracked {
				tracked = append(tracked, name)
			}
		}
	}
	if len(inWay) == 0 {
		return nil
	}
	folder, err := f.setAside(f.top, inWay, "pass"+strconv.Itoa(t.Pass+1))
	if err != nil {
		return err
	}
	f.run.Display.Note("Written during the checks, and in the way of a merge: " + loop.List(inWay) + ". Moved to " + folder)
	return f.onPaths(f.top, tracked, "restore", "-q", "--staged", "--worktree", "--source", t.Before)
}
