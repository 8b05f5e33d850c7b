package work

import (
	"crypto/sha256"
	"fmt"
	"hash/fnv"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/git"
	"ralph-loop/internal/project"
)

// These bound the search for repositories in ignored folders, and the cost of watching them.
const (
	nestedDepth  = 2
	foldersTried = 500
	mostNested   = 50
)

// FindNested lists the submodules of a project, and the other repositories inside it, ignored ones too.
func FindNested(root string) (folders []string) {
	tried := 0
	var look func(folder string, depth int)
	look = func(folder string, depth int) {
		if tried++; tried > foldersTried || len(folders) == mostNested || project.IsCache(path.Base(folder)) {
			return
		}
		if isRepository(filepath.Join(root, folder)) {
			folders = append(folders, folder)
			return
		}
		entries, _ := os.ReadDir(filepath.Join(root, folder))
		for _, entry := range entries {
			if entry.IsDir() && depth > 0 {
				look(path.Join(folder, entry.Name()), depth-1)
			}
		}
	}
	tracked, _ := git.In(root).List("ls-files", "-z", "--stage")
	for _, line := range tracked {
		if _, name, _ := strings.Cut(line, "\t"); entry(line).submodule() {
			look(name, 0)
		}
	}
	// With no rule to exclude any, this has the ignored folders too.
	others, _ := git.In(root).List("ls-files", "-z", "--others", "--directory")
	for _, name := range others {
		if folder, isFolder := strings.CutSuffix(name, "/"); isFolder {
			look(folder, nestedDepth)
		}
	}
	return folders
}

// isRepository is false for a linked worktree, in which somebody else may be at work.
func isRepository(folder string) bool {
	if !hasDotGit(folder) {
		return false
	}
	found, err := git.Open(folder)
	return err == nil && found.Prefix == "" && disk.Same(found.GitDir, found.CommonDir)
}

// hasDotGit spares asking git about every folder.
func hasDotGit(folder string) bool { return disk.Exists(filepath.Join(folder, ".git")) }

// FingerprintNested has FingerprintRepository's text for each of some folders that is one still.
func FingerprintNested(root string, folders []string) map[string]string {
	all := map[string]string{}
	for _, folder := range folders {
		if dir := filepath.Join(root, folder); hasDotGit(dir) {
			if fingerprint, err := FingerprintRepository(dir); err == nil {
				all[folder] = fingerprint
			}
		}
	}
	return all
}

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
