//go:build !unix

package work

import (
	"os"
	"path/filepath"
)

func (m *member) look(root *os.File) {
	if info, err := os.Lstat(filepath.Join(root.Name(), m.name)); err == nil && holdsBytes(info) {
		m.found, m.mode, m.size, m.changed = true, modeOf(info), info.Size(), info.ModTime()
	}
}
