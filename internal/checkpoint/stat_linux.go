package checkpoint

import (
	"io/fs"
	"syscall"
	"time"
)

// lastChange returns a time that no program can set back, and the file's inode.
func lastChange(info fs.FileInfo) (time.Time, uint64) {
	stat := info.Sys().(*syscall.Stat_t)
	return time.Unix(stat.Ctim.Unix()), stat.Ino
}
