package work

import (
	"crypto/sha256"
	"fmt"
	"hash/fnv"
	"io/fs"
	"os"
	"path/filepath"

	"ralph-loop/internal/git"
	"ralph-loop/internal/project"
)

// Fingerprint hashes the names, sizes and times of the files in a folder without git.
// It leaves out the root-relative paths in skip, and caches that running a check rewrites.
func Fingerprint(root string, skip []string) (string, error) {
	skipped := newPathSet(skip)
	hash := fnv.New64a()
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, e fs.DirEntry, err error) error {
		switch {
		case name == ".":
			return err
		case e.IsDir() && (skipped[name] || project.IsCache(e.Name())):
			return fs.SkipDir
		case e.IsDir() || skipped[name]:
			return nil
		}
		if info, err := e.Info(); err == nil {
			_, _ = fmt.Fprintf(hash, "%s\x00%d %d %d\x00", name, info.Size(), info.ModTime().UnixNano(), info.Mode())
		}
		return nil
	})
	if err != nil {
		return "", fmt.Errorf("read %s: %w", root, err)
	}
	return fmt.Sprintf("%016x", hash.Sum64()), nil
}

// FingerprintRepository returns a text that changes with the commit and the uncommitted files of the work tree at dir.
func FingerprintRepository(dir string) (string, error) {
	status, err := git.In(dir).Status()
	hash := fnv.New64a()
	tree, _ := git.In(dir).Resolve("HEAD^{tree}")
	_, _ = hash.Write([]byte(tree))
	for _, file := range status.Files {
		_, _ = fmt.Fprintf(hash, "\x00%s\x00%s", file.Path, fingerprintOf(filepath.Join(dir, file.Path)))
	}
	return fmt.Sprintf("%016x", hash.Sum64()), err
}

// fingerprintOf is that text for a file or a repository, and empty for none. A large file's time stands for its bytes.
func fingerprintOf(file string) string {
	info, err := os.Lstat(file)
	if err != nil {
		return ""
	}
	content := fmt.Sprint(info.Size(), info.ModTime().UnixNano())
	if target, err := os.Readlink(file); err == nil {
		content = target
	} else if info.IsDir() && hasDotGit(file) {
		content, _ = FingerprintRepository(file)
	} else if info.Mode().IsRegular() && info.Size() <= maxUntrackedSize {
		data, _ := os.ReadFile(file)
		content = fmt.Sprintf("%x", sha256.Sum256(data))
	}
	return info.Mode().String() + content
}
