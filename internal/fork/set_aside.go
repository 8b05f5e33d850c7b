package fork

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"ralph-loop/state"
)

// SetAside moves files out of a work tree, into a new folder that no run removes, and returns that folder.
func SetAside(store *state.Store, top string, names []string, label string) (string, error) {
	runs, err := store.RunnerFolder()
	if err != nil {
		return "", err
	}
	kept := filepath.Join(runs, state.SetAsideFolder)
	if err := os.MkdirAll(kept, 0o700); err != nil {
		return "", err
	}
	folder, err := os.MkdirTemp(kept, label+"-")
	if err != nil {
		return "", err
	}
	for _, name := range names {
		err := move(filepath.Join(top, name), filepath.Join(folder, name))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", fmt.Errorf("cannot move %s to %s: %w", name, folder, err)
		}
	}
	return folder, nil
}

// move renames a file, or copies it if it is bound for another disk.
func move(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil || os.Rename(from, to) == nil {
		return err
	}
	if target, err := os.Readlink(from); err == nil {
		return errors.Join(os.Symlink(target, to), os.Remove(from))
	}
	info, err := os.Stat(from)
	if err == nil {
		err = copyFile(from, to, info.Mode(), info.ModTime())
	}
	if err != nil {
		return err
	}
	return os.Remove(from)
}
