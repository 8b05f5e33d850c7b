package state

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/text"
)

// Logs, prompts and replies may quote a secret, so only their owner can read them.
const privateFile, privateFolder fs.FileMode = 0o600, 0o700

// checkFolder refuses a .loophaus that exists and is anything else.
func (s *Store) checkFolder() error {
	if info, err := os.Lstat(s.folder()); err == nil && !info.IsDir() {
		return text.Error(s.folder()+" is not a plain folder, and links are never followed",
			"Remove it, or put a real folder there")
	}
	return nil
}

// removePlanted clears a link or a pipe from one of our names. A root would follow a link that stays inside it.
func removePlanted(root *os.Root, name string) {
	if info, err := root.Lstat(name); err == nil && !info.Mode().IsRegular() {
		_ = root.Remove(name)
	}
}

// inFolder runs use with a handle on .loophaus that no planted link can lead out of.
func (s *Store) inFolder(use func(*os.Root) error) error {
	if err := s.checkFolder(); err != nil {
		return err
	}
	root, err := os.OpenRoot(s.folder())
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	return use(root)
}

// openOwn opens a file for writing, and creates its folders if they are missing.
func openOwn(root *os.Root, name string, flag int, mode fs.FileMode) (*os.File, error) {
	file, err := root.OpenFile(name, os.O_RDWR|os.O_CREATE|flag, mode)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = root.MkdirAll(path.Dir(name), privateFolder)
	case errors.Is(err, fs.ErrExist):
		err = root.Remove(name)
	default:
		return file, err
	}
	if err != nil {
		return nil, err
	}
	return root.OpenFile(name, os.O_RDWR|os.O_CREATE|flag, mode)
}

func appendOwn(root *os.Root, name string, line []byte) error {
	file, err := openOwn(root, name, os.O_APPEND, privateFile)
	if err != nil {
		return err
	}
	return appendLine(file, line)
}

func writeSynced(root *os.Root, name string, data []byte, mode fs.FileMode) error {
	file, err := openOwn(root, name, os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err == nil {
		err = file.Sync()
	}
	if err = errors.Join(err, file.Close()); err != nil {
		_ = root.Remove(name)
	}
	return err
}

// scanOwn hands one of our files to read. A file that is no regular one reads as missing.
func (s *Store) scanOwn(name string, read func(file *os.File, size int64) error) error {
	return s.inFolder(func(root *os.Root) error {
		file, err := root.OpenFile(name, os.O_RDONLY|noBlock, 0)
		if err != nil {
			return err
		}
		defer func() { _ = file.Close() }()
		info, err := file.Stat()
		if err != nil || !info.Mode().IsRegular() {
			return fs.ErrNotExist
		}
		return read(file, info.Size())
	})
}

func (s *Store) readOwn(name string) (data []byte, err error) {
	err = s.scanOwn(name, func(file *os.File, _ int64) error {
		data, err = io.ReadAll(io.LimitReader(file, disk.MaxSize))
		return err
	})
	return data, err
}

// Create makes a new, empty file among a loop's own, such as a check's log. Its Name is its full path.
func (s *Store) Create(loopID, name string) (file *os.File, err error) {
	err = s.inFolder(func(root *os.Root) error {
		file, err = openOwn(root, path.Join(ownFolder, loopID, s.ownName(name)), os.O_EXCL, privateFile)
		return err
	})
	return file, err
}

// SetAside moves a state file that cannot be read out of the way, and returns where it is now.
func (s *Store) SetAside(newName string) (string, error) {
	name := path.Join(ownFolder, newName)
	err := s.inFolder(func(root *os.Root) error {
		if err := root.MkdirAll(ownFolder, privateFolder); err != nil {
			return err
		}
		return root.Rename(stateName, name)
	})
	return filepath.Join(s.folder(), name), err
}

// Prepare creates .loophaus, as the first step of starting a loop.
func (s *Store) Prepare() error {
	if err := os.Mkdir(s.folder(), 0o755); err != nil {
		if errors.Is(err, fs.ErrExist) {
			return s.checkFolder()
		}
		return s.unwritable(err)
	}
	return s.inFolder(keepOutOfGit)
}

// keepOutOfGit ignores our own files and no others, since loophaus keeps settings here that people commit.
func keepOutOfGit(root *os.Root) error {
	const name, ours = ".gitignore", "/.gitignore\n/" + stateName + "\n/ralph*"
	removePlanted(root, name)
	var present []byte
	if file, err := root.OpenFile(name, os.O_RDONLY|noBlock, 0); err == nil {
		present, _ = io.ReadAll(io.LimitReader(file, 1<<20))
		_ = file.Close()
	}
	lines := strings.Split(text.WithLF(string(present)), "\n")
	if slices.Contains(lines, "/ralph*") || slices.Contains(lines, "*") {
		return nil
	}
	return appendOwn(root, name, []byte(ours))
}
