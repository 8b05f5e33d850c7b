//go:build unix

package work

import (
	"io/fs"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// statIn looks at a file below an open folder. It is twice as fast as os.Lstat, and has a time that nobody can set.
func statIn(root *os.File, name string) (info fileInfo, found bool) {
	var stat unix.Stat_t
	if unix.Fstatat(int(root.Fd()), name, &stat, unix.AT_SYMLINK_NOFOLLOW) != nil {
		return info, false
	}
	written, changed := time.Unix(stat.Mtim.Unix()), time.Unix(stat.Ctim.Unix())
	info = fileInfo{fs.FileMode(stat.Mode) & fs.ModePerm, stat.Size, written, changed, stat.Ino}
	for i, bit := range [...]fs.FileMode{fs.ModeSticky, fs.ModeSetgid, fs.ModeSetuid} {
		if stat.Mode&(unix.S_ISVTX<<i) != 0 {
			info.mode |= bit
		}
	}
	if stat.Mode&unix.S_IFMT == unix.S_IFLNK {
		info.mode = fs.ModeSymlink
		return info, true
	}
	return info, stat.Mode&unix.S_IFMT == unix.S_IFREG
}
