package work

import (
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
