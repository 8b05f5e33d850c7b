package gemini

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/git"
	"ralph-loop/internal/project"
	"ralph-loop/internal/text"
)

const (
	instructionFile = "GEMINI.md"
	// Gemini CLI reads no file over largestFile.
	largestFile = 20 << 20
	largestCopy = 1 << 30
)

// copyProject copies the handout and what git does not ignore, which is all that Gemini CLI would read.
func copyProject(ctx context.Context, root, to, handout string) error {
	root = disk.RealPath(root)
	// Without git, only caches are left out.
	listed, _ := git.In(root).Ignored()
	ignored := map[string]bool{}
	for _, name := range listed {
		ignored[filepath.Join(root, name)] = true
	}
	// The temporary folder may be in the project.
	ignored[disk.RealPath(filepath.Dir(to))] = true

	var size int
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == root {
			return ctx.Err() // what we cannot read, the reviewer could not either
		}
		if ignored[path] || project.IsCache(entry.Name()) {
			if entry.IsDir() {
				return fs.SkipDir
			}
			return nil
		}
		content, readable := contentOf(path, entry)
		if size += len(content); size > largestCopy {
			return text.Error("Gemini CLI reviews a copy of the project, and this one is over 1 GB",
				"Have git ignore the large files, or choose another reviewer with --review-with")
		}
		if name, err := filepath.Rel(root, path); err == nil && readable {
			if err := put(filepath.Join(to, name), content); err != nil {
				return err
			}
		}
		return ctx.Err()
	})
	if err != nil || handout == "" {
		return err
	}
	content, err := disk.Read(filepath.Join(root, handout))
	if err != nil {
		return err
	}
	return put(filepath.Join(to, handout), content)
}

// contentOf gives a link as its target's name, as git does, so that nothing leads out of the copy.
func contentOf(path string, entry fs.DirEntry) (content []byte, readable bool) {
	if target, err := os.Readlink(path); err == nil {
		return []byte("A symbolic link to " + target + "\n"), true
	}
	if info, err := entry.Info(); err != nil || !info.Mode().IsRegular() || info.Size() > largestFile {
		return nil, false
	}
	content, err := disk.Read(path)
	return content, err == nil
}

// put writes a file of the copy. Under another name, a GEMINI.md can be read and is not obeyed.
func put(path string, content []byte) error {
	if strings.EqualFold(filepath.Base(path), instructionFile) {
		path += ".txt"
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o600)
}
