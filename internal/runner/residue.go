package runner

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"ralph-loop/internal/loop"
)

// noteResidue records what has been written in the main tree since it was as before, as the checks' output.
func (f *fanIn) noteResidue(before stamps, args ...string) error {
	now, err := f.changes(f.top, args...)
	if err != nil {
		return err
	}
	maps.DeleteFunc(now, func(name, stamp string) bool {
		earlier, wasDirty := before[name]
		known, wasResidue := f.ledger.Residue[name]
		users := wasDirty && (!wasResidue || known != earlier)
		// A stamp starts with the mode, and a folder is never moved.
		return users || strings.HasPrefix(stamp, "d") || slices.Contains(f.owned.paths(), name)
	})
	f.ledger.Residue = now
	return nil
}

// isResidue reports whether a file in the main tree is as the checks left it.
func (r *repo) isResidue(residue stamps, name string) bool {
	stamp, known := residue[name]
	return known && stamp == r.stamp(r.top, name)
}

// clearWay takes out of the main tree the checks' output that a trial would overwrite. It is kept,
// since an edit that the user made during a check looks the same.
func (f *fanIn) clearWay(t *trial) error {
	if len(f.ledger.Residue) == 0 {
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
		if slices.ContainsFunc(incoming, overlaps) && f.isResidue(f.ledger.Residue, name) {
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
