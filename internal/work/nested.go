package work

import (
	"fmt"
	"hash/fnv"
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

// FingerprintNested returns, for each repository, a text that changes with its commit and its uncommitted files.
func FingerprintNested(root string, folders []string) map[string]string {
	var all map[string]string
	for _, folder := range folders {
		dir := filepath.Join(root, folder)
		if !hasDotGit(dir) {
			continue
		}
		fingerprint, err := FingerprintRepository(dir)
		if err != nil {
			continue
		}
		if all == nil {
			all = map[string]string{}
		}
		all[folder] = fingerprint
	}
	return all
}

// FingerprintRepository is that text for the work tree at dir.
func FingerprintRepository(dir string) (string, error) {
	status, err := git.In(dir).Status()
	hash := fnv.New64a()
	tree, _ := git.In(dir).Resolve("HEAD^{tree}")
	_, _ = hash.Write([]byte(tree))
	for _, file := range status.Files {
		_, _ = fmt.Fprintf(hash, "\x00%s\x00", file.Path)
		name := filepath.Join(dir, file.Path)
		if info, err := os.Lstat(name); err == nil && (!info.Mode().IsRegular() || info.Size() > largeObject) {
			_, _ = fmt.Fprint(hash, info.Size(), info.ModTime().UnixNano())
		} else if content, err := os.ReadFile(name); err == nil {
			_, _ = hash.Write(content)
		}
	}
	return fmt.Sprintf("%016x", hash.Sum64()), err
}
