package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/text"
	"ralph-loop/state"
)

// SettingsName is the name of a project's file, in its root.
const SettingsName = state.SettingsName

// maxSize keeps a file short enough to be read before it is approved.
const maxSize = 64 << 10

// SettingsFile is one settings file.
type SettingsFile struct {
	// Path is where it is, and Name what messages call it.
	Path, Name string
	Content    string
	// Approved is for the caller to set, once it knows that the user has seen Content.
	Approved bool

	top, run Source
	hostArgs map[string]Entry
}

// ProjectSettings reads the file of the project at root. It returns nil if there is none.
func ProjectSettings(root string) (*SettingsFile, error) {
	return readSettings(filepath.Join(root, SettingsName), SettingsName)
}

// UserSettings reads the user's own file. It returns nil if there is none.
func UserSettings() (*SettingsFile, error) {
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
	return readSettings(path, path)
}

func readSettings(path, name string) (*SettingsFile, error) {
	content, err := disk.ReadText(path)
	if len(content) > maxSize {
		err = fmt.Errorf("it is larger than %d KB", maxSize>>10)
	}
	if errors.Is(err, fs.ErrNotExist) && !disk.Exists(path) {
		return nil, nil
	}
	if err != nil {
		return nil, text.Hint(fmt.Errorf("cannot read %s: %w", name, disk.Cause(err)),
			"Repair it, or start with --no-settings")
	}
	return parseSettings(path, name, content)
}

// ParseSettings reads a version of a settings file that is not on the disk.
func ParseSettings(name string, data []byte) (*SettingsFile, error) {
	content, _, err := text.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", name, err)
	}
	return parseSettings("", name, text.WithLF(string(content)))
}

func parseSettings(path, name, content string) (*SettingsFile, error) {
	f := &SettingsFile{Path: path, Name: name, Content: content, hostArgs: map[string]Entry{}}
	if err := f.parse(); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return f, nil
}

// Lines returns the whole content, for showing.
func (f *SettingsFile) Lines() []string {
	return strings.Split(strings.TrimRight(f.Content, "\n"), "\n")
}
