package work

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/git"
)

// member is a file that a snapshot holds.
type member struct {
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

type members map[string]*member

// trackedFiles lists the files of the user's index. With hidden, some have the assume-unchanged or skip-worktree
// bit. Those count as edited, or a test could be emptied with no change to show for it.
func (r *Repo) trackedFiles(folder *os.File) (files members, hidden bool, err error) {
	root := git.In(r.onDisk(""))
	lines, err := root.List("ls-files", "-z", "-v", "--stage")
	isSparse := sync.OnceValue(func() bool {
		on, _ := r.git("config", "--bool", "core.sparseCheckout")
		return on == "true"
	})
	files = make(members, len(lines))
	for _, line := range lines {
		about, name, _ := strings.Cut(line, "\t")
		tag, m := about[:1], &member{entry: entry(about[len("H ") : len(about)-len(" 0")])}
		m.look(folder, name)
		leftOut := !m.found && strings.EqualFold(tag, "s") && isSparse()
		m.edited = strings.Contains("hsS", tag) && !leftOut && !m.entry.submodule()
		if hidden = hidden || m.edited; (m.found || !m.edited) && !inStateFolder(name) {
			files[name] = m
		}
	}
	if disk.Exists(filepath.Join(r.commonDir, "lfs")) {
		names, _ := root.List("ls-files", "-z", "--", ":(attr:filter=lfs)")
		for _, name := range names {
			cmp.Or(files[name], &member{}).inLFS = true
		}
	}
	return files, hidden, err
}

func (files members) addUncommitted(folder *os.File, s status) {
	for _, name := range s.edited {
		if files[name] == nil {
			files[name] = &member{}
			files[name].look(folder, name)
		}
		files[name].edited = true
	}
	for _, d := range s.staged {
		cmp.Or(files[d.path], &member{}).staged = true
	}
	for _, name := range s.removed {
		delete(files, name)
	}
}

// dropUnreadable gives up the bytes that git could not save. It returns the files that no tree will have.
func (r *Repo) dropUnreadable(files members) (dropped []string) {
	for name, m := range files {
		info, err := os.Lstat(r.onDisk(name))
		readable := err == nil && (info.IsDir() || holdsBytes(info)) && r.parentsAreFolders(name)
		if readable && info.Mode().IsRegular() {
			file, err := os.Open(r.onDisk(name))
			readable = err == nil && file.Close() == nil
		}
		if m.found = m.found && readable; !readable && m.edited {
			delete(files, name)
			dropped = append(dropped, name)
		}
	}
	return dropped
}

// changesTo returns the entries that give an index just these files. One that git is about to read keeps the entry
// that it has there, by which git tells whether it has changed.
func (files members) changesTo(x *index, isRead func(*member) bool) map[string]entry {
	changes := map[string]entry{}
	for name, had := range x.entries {
		if files[name] == nil || had.absent() {
			changes[name] = had.none()
		}
	}
	for name, m := range files {
		if had := x.entries[name]; m.entry != "" && m.entry != had && (had == "" || had.absent() || !isRead(m)) {
			changes[name] = m.entry
		}
	}
	return changes
}
