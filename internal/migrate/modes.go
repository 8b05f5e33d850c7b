package migrate

import (
	"io/fs"
	"os"
)

// loopsFolder, inside .loophaus, has a folder for each loop.
const loopsFolder = "ralph"

// tightenModes makes logs, prompts and replies their owner's alone. Both releases let anyone read them.
// A volume without modes, or a file of another user's, is no reason to keep a loop shut.
func (c *conversion) tightenModes() error {
	root, err := os.OpenRoot(c.Folder)
	if err != nil {
		return nil
	}
	defer func() { _ = root.Close() }()
	return fs.WalkDir(root.FS(), loopsFolder, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir():
			_ = root.Chmod(name, 0o700)
		case entry.Type().IsRegular():
			_ = root.Chmod(name, 0o600)
		}
		return nil
	})
}
