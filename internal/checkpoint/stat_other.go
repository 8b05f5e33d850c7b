//go:build !linux && !darwin

package checkpoint

import (
	"io/fs"
	"time"
)

func lastChange(info fs.FileInfo) (time.Time, uint64) { return info.ModTime(), 0 }
