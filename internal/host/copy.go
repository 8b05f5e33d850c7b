package host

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
	copyFolder = "project-copy"
	// No reviewer would read a file over largestFile.
	largestFile = 20 << 20
	largestCopy = 1 << 30
)

// ReadCopy has the host start aside, and read a copy there of the handout and of what git does not ignore. That is
// for a host which obeys the files in any folder that it is allowed to read.
func (c *Confinement) ReadCopy(ctx context.Context) error {
	if err := c.StartAside(); err != nil || c.Trial {
		return err
	}
	root := disk.RealPath(c.Root)
	c.Project = filepath.Join(c.Scratch, copyFolder)
	// Without git, only caches are left out.
	listed, _ := git.In(root).Ignored()
	ignored := map[string]bool{}
	for _, name := range listed {
		ignored[filepath.Join(root, name)] = true
	}
	// The temporary folder may be in the project.
	ignored[disk.RealPath(c.Scratch)] = true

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
			return text.Error("this reviewer reads a copy of the project, and this one is over 1 GB",
				"Have git ignore the large files, or choose another reviewer with --review-with")
		}
		if name, err := filepath.Rel(root, path); err == nil && readable {
			if err := c.put(name, content); err != nil {
				return err
			}
		}
		return ctx.Err()
	})
	if err != nil || c.Handout == "" {
		return err
	}
	content, err := disk.Read(filepath.Join(root, c.Handout))
	if err != nil {
		return err
	}
	return c.put(c.Handout, content)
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
func (c *Confinement) put(name string, content []byte) error {
	if strings.EqualFold(filepath.Base(name), "GEMINI.md") {
		name += ".txt"
	}
	_, err := c.Write(filepath.Join(copyFolder, name), string(content))
	return err
}
