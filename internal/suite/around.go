package suite

import (
	"context"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/loop"
)

// A check in a monorepo's folder may run files from around it. If any of those has changed, the claim is seen from
// the top of the work tree.

// widened is the claim with every path from the top, if need be. Its checks still start in the project.
func (c Claim) widened() Claim {
	if !slices.ContainsFunc(c.Changes, func(change loop.Change) bool { return !filepath.IsLocal(change.Path) }) {
		return c
	}
	wide := c
	wide.start, wide.Changes = path.Clean(c.Prefix), slices.Clone(c.Changes)
	wide.Root = filepath.Join(disk.RealPath(c.Root), strings.Repeat("../", strings.Count(c.Prefix, "/")))
	for i, change := range c.Changes {
		wide.Changes[i].Path = path.Join(c.Prefix, change.Path)
	}
	wide.Old = func(name string) ([]byte, fs.FileMode, error) { return c.Old(wide.fromStart(name)) }
	wide.Run = func(ctx context.Context, dir string, env []string, check loop.Check) loop.Check {
		return c.Run(ctx, filepath.Join(dir, c.Prefix), env, check)
	}
	return wide
}

// fromStart names a file from the folder in which the checks start.
func (c Claim) fromStart(name string) string {
	if c.start == "" {
		return name
	}
	relative, _ := filepath.Rel(c.start, name)
	return filepath.ToSlash(relative)
}

func (c Claim) allFromStart(names []string) (relative []string) {
	for _, name := range names {
		relative = append(relative, c.fromStart(name))
	}
	return relative
}
