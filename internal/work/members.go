package work

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"ralph-loop/internal/disk"
)

// member is a file that a snapshot holds.
type member struct {
	name string
	// entry is that of the user's index, and empty for an untracked file.
	entry entry
	// edited means that the file may differ from that entry, and staged that the entry differs from HEAD.
	edited, staged bool
	inLFS          bool

	// found is false if there is no file or link at the path: a submodule, or what a sparse checkout leaves out.
	found   bool
	mode    fs.FileMode
	size    int64
	changed time.Time
}

// bytesAreRead is false for what Git LFS holds. It loses no bytes, and they are too many to copy.
func (m *member) bytesAreRead() bool { return m.edited || m.found && !m.inLFS }

// members are sorted by name, as an index is. In a large project, maps would cost as much as `git status`.
type members []*member

func byName(a, b *member) int { return strings.Compare(a.name, b.name) }

// named returns a member, or else a new one that is not among them.
func (files members) named(name string) (m *member, known bool) {
	m = &member{name: name}
	if at, known := slices.BinarySearchFunc(files, m, byName); known {
		return files[at], true
	}
	return m, false
}

// trackedFiles lists the files of the user's index. With hidden, some have the assume-unchanged or skip-worktree
// bit. Those count as edited, or a test could be emptied with no change to show for it.
func (r *Repo) trackedFiles(folder *os.File) (files members, hidden bool, err error) {
	root := r.inRoot()
	lines, err := root.List("ls-files", "-z", "-v", "--stage")
	isSparse := sync.OnceValue(func() bool {
		on, _ := r.user.Run("config", "--bool", "core.sparseCheckout")
		return on == "true"
	})
	for _, line := range lines {
		about, name, _ := strings.Cut(line, "\t")
		tag, m := about[:1], &member{name: name, entry: entry(about[len("H ") : len(about)-len(" 0")])}
		m.look(folder)
		leftOut := !m.found && strings.EqualFold(tag, "s") && isSparse()
		m.edited = strings.ContainsAny(tag, "hsS") && !leftOut && !m.entry.submodule()
		if hidden = hidden || m.edited; (m.found || !m.edited) && !inStateFolder(name) {
			files = append(files, m)
		}
	}
	// A file with a conflict has several lines.
	files = slices.CompactFunc(files, func(a, b *member) bool { return a.name == b.name })
	if disk.Exists(filepath.Join(r.commonDir, "lfs")) {
		names, _ := root.List("ls-files", "-z", "--", ":(attr:filter=lfs)")
		for _, name := range names {
			m, _ := files.named(name)
			m.inLFS = true
		}
	}
	return files, hidden, err
}

func (files members) withUncommitted(folder *os.File, s status) members {
	var untracked members
	for _, name := range s.edited {
		m, known := files.named(name)
		if m.edited = true; !known {
			m.look(folder)
			untracked = append(untracked, m)
		}
	}
	for _, d := range s.staged {
		m, _ := files.named(d.path)
		m.staged = true
	}
	removed := newPathSet(s.removed)
	files = append(slices.DeleteFunc(files, func(m *member) bool { return removed[m.name] }), untracked...)
	slices.SortFunc(files, byName)
	return files
}

// dropUnreadable gives up the bytes that git could not save. It names the files that no tree will have.
func (r *Repo) dropUnreadable(files members) (rest members, dropped []string) {
	for _, m := range files {
		info, err := os.Lstat(r.onDisk(m.name))
		readable := err == nil && (info.IsDir() || holdsBytes(info)) && r.parentsAreFolders(m.name)
		if readable && info.Mode().IsRegular() {
			file, err := os.Open(r.onDisk(m.name))
			readable = err == nil && file.Close() == nil
		}
		if m.found = m.found && readable; readable || !m.edited {
			rest = append(rest, m)
		} else {
			dropped = append(dropped, m.name)
		}
	}
	return rest, dropped
}

// in returns the entry that an index has for each member, and the changes that give it just these files. One that git
// is about to read keeps the entry that it has there, by which git tells whether it has changed.
func (files members) in(x *index, isRead func(*member) bool) (had []entry, changes map[string]entry) {
	had, changes = make([]entry, len(files)), map[string]entry{}
	at := 0
	for _, listed := range x.entries {
		for at < len(files) && files[at].name < listed.name {
			at++
		}
		if at < len(files) && files[at].name == listed.name {
			had[at] = listed.entry
		} else {
			changes[listed.name] = listed.entry.none()
		}
	}
	for i, m := range files {
		if m.entry != "" && m.entry != had[i] && (had[i] == "" || !isRead(m)) {
			changes[m.name] = m.entry
		}
	}
	return had, changes
}
