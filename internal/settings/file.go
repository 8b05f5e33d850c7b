// Package settings reads the project's and the user's settings files, and works out what they add to a request.
package settings

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/options"
	"ralph-loop/internal/text"
)

// ProjectName is the name of a project's file, in its root.
const ProjectName = ".ralph-loop.toml"

// maxSize keeps a file short enough to be read before it is approved.
const maxSize = 64 << 10

// File is one settings file.
type File struct {
	// Path is where it is, and Name what messages call it.
	Path, Name string
	Content    string
	// Approved is for the caller to set, once it knows that the user has seen Content.
	Approved bool

	top, run []options.Entry
	hostArgs map[string]options.Entry
}

// OfProject reads the file of the project at root. It returns nil if there is none.
func OfProject(root string) (*File, error) {
	return read(filepath.Join(root, ProjectName), ProjectName)
}

// OfUser reads the user's own file. It returns nil if there is none.
func OfUser() (*File, error) {
	folder := os.Getenv("XDG_CONFIG_HOME")
	if !filepath.IsAbs(folder) && runtime.GOOS == "windows" {
		folder = os.Getenv("APPDATA")
	}
	if !filepath.IsAbs(folder) {
		// Also on macOS, where the hosts keep theirs in the same place.
		home, _ := os.UserHomeDir()
		folder = filepath.Join(home, ".config")
	}
	path := filepath.Join(folder, "ralph-loop", "config.toml")
	if !filepath.IsAbs(path) || !disk.Exists(path) {
		return nil, nil
	}
	return read(path, path)
}

func read(path, name string) (*File, error) {
	content, err := readShort(path)
	if errors.Is(err, fs.ErrNotExist) && !disk.Exists(path) {
		return nil, nil
	}
	if err != nil {
		return nil, text.Hint(fmt.Errorf("cannot read %s: %w", name, disk.Cause(err)),
			"Repair it, or start with --no-settings")
	}
	f := &File{Path: path, Name: name, Content: content, hostArgs: map[string]options.Entry{}}
	if err := f.parse(); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return f, nil
}

func readShort(path string) (string, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > maxSize {
		return "", fmt.Errorf("it is larger than %d KB", maxSize>>10)
	}
	return disk.ReadText(path)
}

// Lines returns the whole content, for showing.
func (f *File) Lines() []string { return strings.Split(strings.TrimRight(f.Content, "\n"), "\n") }
