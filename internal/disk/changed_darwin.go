package disk

import (
	"io/fs"
	"syscall"
	"time"
)

// Changed is when a file was made or last changed. Unlike the time of its last write, no program can set it.
func Changed(info fs.FileInfo) time.Time {
	return time.Unix(info.Sys().(*syscall.Stat_t).Ctimespec.Unix())
}
