package runner

import (
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"ralph-loop/internal/disk"
)

// fileHashes maps paths in a work tree to what they held, so that a later writer can be told from an earlier one.
type fileHashes map[string]string

// Git's codes for the files that it does not track.
const (
	untracked = "??"
	ignored   = "!!"
)

// status maps each uncommitted path to git's code for it. A repository of its own ends in a slash.
func (r *repo) status(dir string, args ...string) (map[string]string, error) {
	lines, err := r.list(dir, append([]string{"status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=none"}, args...)...)
	codes := map[string]string{}
	for _, line := range lines {
		codes[line[3:]] = line[:2]
	}
	return codes, err
}

// hashUncommitted stamps what is uncommitted in a work tree, and the ignored .env files.
func (r *repo) hashUncommitted(dir string, args ...string) (fileHashes, error) {
	codes, err := r.status(dir, append([]string{"--ignored=matching"}, args...)...)
	found := fileHashes{}
	for name, code := range codes {
		if code != ignored || isEnvFile(name) {
			found[strings.TrimSuffix(name, "/")] = r.hashOf(dir, name)
		}
	}
	return found, err
}

// hashOf stands for the content of a file, a link or a repository. It is empty if there is none.
func (r *repo) hashOf(dir, name string) string {
	path := filepath.Join(dir, name)
	info, err := os.Lstat(path)
	if err != nil {
		return ""
	}
	hash := fnv.New128a()
	switch {
	case info.IsDir() && disk.Exists(filepath.Join(path, ".git")):
		head, _ := r.gitIn(path, "", "rev-parse", "HEAD")
		inner, err := r.hashUncommitted(path)
		_, _ = fmt.Fprint(hash, head, inner, err)
	case info.Mode().IsRegular():
		if file, err := os.Open(path); err == nil {
			_, _ = io.Copy(hash, file)
			_ = file.Close()
		}
	default:
		target, _ := os.Readlink(path)
		_, _ = io.WriteString(hash, target)
	}
	return fmt.Sprintf("%v %x", info.Mode(), hash.Sum(nil))
}

// setAside moves files out of a work tree, into a folder that no run removes, and returns that folder.
func (f *fanIn) setAside(dir string, names []string, label string) (string, error) {
	kept := filepath.Join(f.journal.folder, "kept")
	if err := os.MkdirAll(kept, 0o700); err != nil {
		return "", err
	}
	folder, err := os.MkdirTemp(kept, label+"-")
	if err != nil {
		return "", err
	}
	for _, name := range names {
		if err := move(filepath.Join(dir, name), filepath.Join(folder, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", fmt.Errorf("cannot set %s aside: %w", name, err)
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
	content, err := os.ReadFile(from)
	if err == nil {
		err = os.WriteFile(to, content, 0o600)
	}
	if err != nil {
		return err
	}
	return os.Remove(from)
}
