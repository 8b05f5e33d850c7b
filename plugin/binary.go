package plugin

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// draftPrefix starts the names of a file's half-written copies, both disk.Replace's and the binary's.
func draftPrefix(path string) string { return "." + filepath.Base(path) + ".ralph" }

// ownBinary returns the running program, and whether path holds a runnable copy of it.
func ownBinary(path string) (program []byte, installed bool, err error) {
	self, err := os.Executable()
	if err == nil {
		program, err = os.ReadFile(self)
	}
	if err != nil {
		return nil, false, fmt.Errorf("cannot read the running binary: %w", err)
	}
	info, err := os.Stat(path)
	if err != nil || info.Size() != int64(len(program)) || (!windows && info.Mode()&0o100 == 0) {
		return program, false, nil
	}
	there, err := os.ReadFile(path)
	return program, err == nil && bytes.Equal(program, there), nil
}

// writeBinary puts a program at path in one step, so that a hook that is running or starting is not hurt.
// A symlink at path is replaced, since its target belongs to whoever installed it.
func writeBinary(path string, program []byte) error {
	temp, err := os.CreateTemp(filepath.Dir(path), draftPrefix(path))
	if err != nil {
		return err
	}
	defer removeDrafts(path)
	_, err = temp.Write(program)
	if err := errors.Join(err, temp.Chmod(0o755), temp.Sync(), temp.Close()); err != nil {
		return err
	}
	err = os.Rename(temp.Name(), path)
	// Windows lets a running program be renamed, but not replaced.
	if retired := temp.Name() + ".old"; err != nil && windows && os.Rename(path, retired) == nil {
		if err = os.Rename(temp.Name(), path); err != nil {
			err = errors.Join(err, os.Rename(retired, path))
		}
	}
	return err
}

// removeDrafts clears what a killed install left beside path. One that is in use goes the next time.
func removeDrafts(path string) {
	dir := filepath.Dir(path)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), draftPrefix(path)) {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}

// missing reports whether err only says that a file is not there.
func missing(err error) bool { return errors.Is(err, fs.ErrNotExist) }
