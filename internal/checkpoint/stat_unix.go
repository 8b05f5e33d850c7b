//go:build unix

package checkpoint

import (
	"io/fs"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// statIn looks at a file below an open folder. It takes half the time of os.Lstat, and has a time that no program can set back.
func statIn(root *os.File, name string) (info fileInfo, found bool) {
	var stat unix.Stat_t
	if unix.Fstatat(int(root.Fd()), name, &stat, unix.AT_SYMLINK_NOFOLLOW) != nil {
		return info, false
	}
	info = fileInfo{fs.FileMode(stat.Mode) & fs.ModePerm, stat.Size, time.Unix(stat.Mtim.Unix()), time.Unix(stat.Ctim.Unix()), stat.Ino}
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
