//go:build unix

package work

import (
	"io/fs"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// look finds the file below an open folder. It is twice as fast as os.Lstat, and has a time that nobody can set.
func (m *member) look(root *os.File) {
	var stat unix.Stat_t
	if unix.Fstatat(int(root.Fd()), m.name, &stat, unix.AT_SYMLINK_NOFOLLOW) != nil {
		return
	}
	kind := stat.Mode & unix.S_IFMT
	m.found, m.size, m.changed = kind == unix.S_IFREG || kind == unix.S_IFLNK, stat.Size, time.Unix(stat.Ctim.Unix())
	m.mode = fs.FileMode(stat.Mode) & fs.ModePerm
	for i, bit := range [...]fs.FileMode{fs.ModeSticky, fs.ModeSetgid, fs.ModeSetuid} {
		if stat.Mode&(unix.S_ISVTX<<i) != 0 {
			m.mode |= bit
		}
	}
	if kind == unix.S_IFLNK {
		m.mode = fs.ModeSymlink
	}
}
