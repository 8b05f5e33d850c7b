//go:build !linux && !darwin

package disk

import (
	"io/fs"
	"time"
)

// Changed is when a file was made or last changed, as far as a listing of its folder tells.
func Changed(info fs.FileInfo) time.Time { return info.ModTime() }
