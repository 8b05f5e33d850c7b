package config

import (
	"os"
	"path/filepath"
	"strings"

	"ralph-loop/internal/disk"
)

// resolvePaths makes the paths of a merged request relative to the root, so that they lead into any copy of it.
func (r *Request) resolvePaths() {
	r.Plan = r.projectPath(r.Plan, "plan")
	r.Terms.TaskFile = r.projectPath(r.Terms.TaskFile, "file")
	if queue := r.Terms.Queue; queue != nil {
		queue.File = r.projectPath(queue.File, "queue", "prd")
	}
	if strings.ContainsAny(r.Criteria, `./\`) {
		r.Criteria = r.projectPath(r.Criteria, "criteria")
	}
}

// projectPath resolves a path that one of some options gave. Only a typed one starts in the caller's folder, and not
// if it exists only from the root, since a host's folder follows the agent's cd.
func (r Request) projectPath(path string, options ...string) string {
	if path == "" {
		return ""
	}
	if rest, inHome := strings.CutPrefix(path, "~/"); inHome {
		if home, err := os.UserHomeDir(); err == nil {
			path = filepath.Join(home, rest)
		}
	}
	full := disk.Resolve(r.call.Dir, path)
	if _, err := os.Stat(full); err != nil || !r.Flags.on(options...) {
		full = disk.Resolve(r.call.Root, path)
	}
	if relative, inside := disk.Below(r.call.Root, full); inside {
		return filepath.ToSlash(relative)
	}
	return full
}
