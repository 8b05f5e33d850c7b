package plugin

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/host"
	"ralph-loop/internal/text"
)

// receipt remembers what was there before us, so that Uninstall can put it back. It is saved ahead of
// the change that it describes. Without it, Uninstall still finds our files and hooks by their marks.
type receipt struct {
	// Created lists the folders and shared files that we made.
	Created []string `json:"created,omitempty"`
	// Projects lists the projects that call the binary.
	Projects []string `json:"projects,omitempty"`
	// Before holds, by settings file and then by key, the text of a value that we replaced or filled.
	Before map[string]map[string]string `json:"before,omitempty"`
}

// readReceipt treats a damaged receipt as a lost one, which must not stand in the way of a repair.
func readReceipt(path string) (receipt, error) {
	data, err := os.ReadFile(path)
	if err != nil && !missing(err) {
		return receipt{}, fmt.Errorf("cannot read the record of earlier installs: %w", err)
	}
	var r receipt
	if json.Unmarshal(data, &r) != nil {
		r = receipt{}
	}
	if r.Before == nil {
		r.Before = map[string]map[string]string{}
	}
	return r, nil
}

// willCreate notes path and each folder above it that is not there yet.
func (r *receipt) willCreate(path string) {
	for ; !disk.Exists(path) && path != filepath.Dir(path); path = filepath.Dir(path) {
		if !slices.Contains(r.Created, path) {
			r.Created = append(r.Created, path)
		}
	}
}

func (r *receipt) save(path string) error {
	r.willCreate(filepath.Dir(path))
	content := host.ToJSON(r, "  ") + "\n"
	if old, err := os.ReadFile(path); err == nil && string(old) == content {
		return nil
	}
	err := os.MkdirAll(filepath.Dir(path), 0o700)
	if err == nil {
		err = disk.Replace(path, []byte(content))
	}
	if err != nil {
		return text.Hint(fmt.Errorf("cannot record the install: %w", err),
			"Make that folder writable, or set XDG_STATE_HOME to one that is")
	}
	return nil
}

// prune removes the folders that we made and that are empty now, and forgets what is gone.
func (r *receipt) prune() {
	slices.Sort(r.Created)
	for _, path := range slices.Backward(r.Created) {
		removeEmptyDir(path)
	}
	r.Created = slices.DeleteFunc(r.Created, func(path string) bool { return !disk.Exists(path) })
}

func removeEmptyDir(path string) {
	if info, err := os.Lstat(path); err == nil && info.IsDir() {
		_ = os.Remove(path) // It fails, as it should, if anything is inside.
	}
}
