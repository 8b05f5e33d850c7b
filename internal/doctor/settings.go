package doctor

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/jsondoc"
	"ralph-loop/plugin"
)

// layer is one of a host's settings files.
type layer struct {
	path string
	json gjson.Result
	// err says why the file cannot be read, and strict whether it is standard JSON.
	err    error
	strict bool
}

// layers are a host's settings, the one that wins first.
type layers []layer

// readLayers leaves out the files that are missing, blank or named twice.
func readLayers(paths ...string) layers {
	var all layers
	for i, path := range paths {
		data, err := disk.Read(path)
		if errors.Is(err, fs.ErrNotExist) || err == nil && len(bytes.TrimSpace(data)) == 0 || slices.Contains(paths[:i], path) {
			continue
		}
		l := layer{path: path, err: err, strict: jsondoc.Check(data) == nil}
		if err == nil {
			var doc *jsondoc.Doc
			if doc, l.err = jsondoc.Parse(data); l.err == nil {
				l.json = gjson.Parse(doc.Root().Raw())
			}
		}
		all = append(all, l)
	}
	return all
}

// get returns the value that wins, and its file.
func (all layers) get(key string) (gjson.Result, string) {
	for _, l := range all {
		if value := l.json.Get(key); value.Exists() {
			return value, l.path
		}
	}
	return gjson.Result{}, ""
}

func (e *exam) readable(all layers) {
	for _, l := range all {
		if l.err != nil {
			e.fail("cannot read "+l.path+": "+l.err.Error(), "mend that file")
		}
	}
}

// rivalHooks looks for another loop that answers the same stop.
func (e *exam) rivalHooks(all layers, event string) {
	for _, l := range all {
		for _, handler := range l.json.Get("hooks." + event + ".#.hooks|@flatten").Array() {
			line := handler.Get("command").Str
			for _, arg := range handler.Get("args").Array() {
				line += " " + arg.Str
			}
			if isRival(line) && !plugin.IsOwnHook(line) && !strings.Contains(line, "ralph-loop hook") {
				e.fail("a rival loop hook in "+l.path+" answers the same stops: "+line, "remove that entry, or uninstall its tool")
			}
		}
	}
}

// isRival knows the other loop tools by name. "ralph" alone would match people who are called that.
func isRival(name string) bool {
	name = strings.ToLower(name)
	return slices.ContainsFunc([]string{"ralph-loop", "ralph-wiggum", "ralph-codex", "opencode-ralph", "loophaus"},
		func(rival string) bool { return strings.Contains(name, rival) })
}

// systemDir is where administrators keep a host's settings, given its folder on each system.
func (e *exam) systemDir(linux, mac, windows string) string {
	switch runtime.GOOS {
	case "windows":
		return windows
	case "darwin":
		return filepath.Join(e.system, "Library", "Application Support", mac)
	}
	return filepath.Join(e.system, "etc", linux)
}

// filesIn lists the paths in a folder, in the order of their names.
func filesIn(dir string) []string {
	entries, _ := os.ReadDir(dir)
	var paths []string
	for _, entry := range entries {
		paths = append(paths, filepath.Join(dir, entry.Name()))
	}
	return paths
}

// realPath follows symlinks, as the hosts do before they look a folder up.
func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}
