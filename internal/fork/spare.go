package fork

import (
	"os"
	"path/filepath"

	"ralph-loop/internal/disk"
)

// A worker's next worktree is a new one, so nothing that an agent did to git's state lasts. But the folders that were
// carried in, which are what takes time, are moved from one to the next, and Fill has only to compare them.

// Spare moves those folders to where the next fork's Fill may take them. Nothing runs in this one afterwards.
func (f *Fork) Spare(spares string) {
	_ = removeAll(spares)
	top := disk.RealPath(f.Top)
	for _, name := range f.Carried {
		folder := filepath.Join(top, name)
		if info, err := os.Lstat(folder); err == nil && info.IsDir() && disk.RealPath(folder) == folder {
			// One that stays is only copied again.
			_ = move(folder, filepath.Join(spares, name))
		}
	}
	// The folder's time tells Fill what has been changed here.
	filled := modified(f.Top + recordExtension)
	_ = os.Chtimes(spares, filled, filled)
}
