package opencode

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ralph-loop/internal/host"
)

func (f *Fork) usualDir() string {
	return filepath.Join(host.Folder("XDG_CONFIG_HOME", host.InHome(".config")), f.Name)
}

// settingsIn lists the settings files that may be in some folders, the one that wins first.
func (f *Fork) settingsIn(dirs ...string) (paths []string) {
	for _, dir := range dirs {
		for _, name := range []string{f.Name, f.OtherFile} {
			if dir != "" && name != "" {
				paths = append(paths, filepath.Join(dir, name+".jsonc"), filepath.Join(dir, name+".json"))
			}
		}
	}
	return paths
}

// install writes one JavaScript file, which registers its own commands.
func (f *Fork) install(p host.Place) host.Installation {
	in := p.Installation(host.Folder(f.Prefix+"_CONFIG_DIR", f.usualDir()), "."+f.Name)
	plugin := strings.ReplaceAll(f.script(loopPlugin()), `"__RALPH_LOOP_BINARY__"`, host.ToJSON(p.Binary, ""))
	path := filepath.Join(in.Dir, "plugins", "ralph-loop.js")
	in.Files = []host.File{{Path: path, Content: "// " + host.Mark + "\n" + plugin}}
	in.Advice = `restart it and type /ralph-loop "your task"`
	return in
}

func (f *Fork) pluginsOff(string, []string) string {
	if pure := os.Getenv(f.Prefix + "_PURE"); pure == "1" || pure == "true" {
		return "plugins are disabled by " + f.Prefix + "_PURE"
	}
	return ""
}

func (f *Fork) doctor(c host.Checkup) {
	c.Fail(f.pluginsOff(c.Root, nil), "unset that variable")
	all := host.ReadSettings(f.settingsIn(c.Project.Dir, c.Root, c.User.Dir)...)
	c.Readable(all)
	for _, settings := range all {
		for _, name := range settings.JSON.Get("plugin").Array() {
			if name.IsArray() { // A name with its options.
				name = name.Get("0")
			}
			if host.IsRival(name.Str) {
				c.Fail("the rival loop plugin "+name.Str+" is on in "+settings.Path, `remove it from "plugin" there`)
			}
		}
	}
	for _, dir := range slices.Compact([]string{c.Project.Dir, c.User.Dir}) {
		for _, path := range host.FilesIn(filepath.Join(dir, "plugins"), filepath.Join(dir, "plugin")) {
			ours := slices.ContainsFunc(c.Installed, func(s host.Setup) bool { return s.Entry == path })
			ext := filepath.Ext(path)
			if (ext == ".js" || ext == ".ts") && host.IsRival(filepath.Base(path)) && !ours {
				c.Fail("the rival loop plugin "+path+" answers the same turns", "move it out of that folder")
			}
		}
	}
}
