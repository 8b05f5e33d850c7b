package doctor

import (
	"os"
	"path/filepath"
	"slices"

	"ralph-loop/plugin"
)

func (e *exam) opencode(l levels) {
	if pure := os.Getenv("OPENCODE_PURE"); pure == "1" || pure == "true" {
		e.fail("plugins are disabled by OPENCODE_PURE", "unset that variable")
	}
	var paths []string
	for _, dir := range []string{l.project.Dir, e.project, l.user.Dir} {
		paths = append(paths, filepath.Join(dir, "opencode.jsonc"), filepath.Join(dir, "opencode.json"))
	}
	all := readLayers(paths...)
	e.readable(all)
	for _, settings := range all {
		for _, name := range settings.json.Get("plugin").Array() {
			if name.IsArray() { // A name with its options.
				name = name.Get("0")
			}
			if isRival(name.Str) {
				e.fail("the rival loop plugin "+name.Str+" is on in "+settings.path, `remove it from "plugin" there`)
			}
		}
	}
	for _, dir := range slices.Compact([]string{l.project.Dir, l.user.Dir}) {
		for _, path := range append(filesIn(filepath.Join(dir, "plugins")), filesIn(filepath.Join(dir, "plugin"))...) {
			ours := slices.ContainsFunc(l.installed, func(s plugin.Setup) bool { return s.Entry == path })
			if ext := filepath.Ext(path); (ext == ".js" || ext == ".ts") && isRival(filepath.Base(path)) && !ours {
				e.fail("the rival loop plugin "+path+" answers the same turns", "move it out of that folder")
			}
		}
	}
}
