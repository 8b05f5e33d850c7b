//go:build !unix

package work

import (
	"os"
	"path/filepath"
)

func statIn(root *os.File, name string) (fileInfo, bool) {
	info, err := os.Lstat(filepath.Join(root.Name(), name))
	if err != nil || !holdsBytes(info) {
		return fileInfo{}, false
	}
	return fileInfo{modeOf(info), info.Size(), info.ModTime(), info.ModTime(), 0}, true
}
