package suite

import (
	"maps"
	"path"
	"slices"

	"ralph-loop/internal/project"
)

// packageManager follows the package scripts that a command runs, and reports whether there were any.
func (r *reach) packageManager(call project.ScriptCall, args []string, at site, wraps bool) (found bool) {
	for _, folder := range call.Folders {
		at = r.enter(at, folder)
	}
	for _, command := range call.Commands {
		r.shellText(command, at)
	}
	if len(call.Names) > 0 {
		for _, manifest := range r.manifests(at, call.InMembers || call.AtRoot) {
			found = r.packageScripts(manifest, call) || found
		}
	}
	// `bun test` is a runner of its own.
	r.opaque = r.opaque || !found && !wraps && !installs(call.Program, args) || call.Program == "bun"
	return found
}

func (r *reach) manifests(at site, everywhere bool) []string {
	if everywhere {
		return slices.DeleteFunc(slices.Sorted(maps.Keys(r.present)), func(name string) bool {
			return path.Base(name) != "package.json" || project.IsInstalled(name) || project.IsTest(name)
		})
	}
	if name := r.find(at.folders, "package.json"); name != "" {
		return []string{name}
	}
	return nil
}

// packageScripts follows the scripts that a call runs, with those that run before and after them.
func (r *reach) packageScripts(manifest string, call project.ScriptCall) (found bool) {
	r.read[manifest] = true
	old, now := project.Scripts(r.text(manifest)), project.Scripts(r.now(manifest).Content)
	for _, name := range union(slices.Collect(maps.Keys(old)), slices.Collect(maps.Keys(now))) {
		if !call.Runs(name) {
			continue
		}
		if found = true; !r.first("package", manifest, name) {
			continue
		}
		scripts, steps := old, project.ScriptSteps(name)
		if _, had := old[name]; had && r.existed(manifest) {
			for _, step := range steps {
				r.noteEdit(manifest, old[step], now[step])
			}
		} else if scripts = now; slices.Contains(call.Names, name) {
			r.written = append(r.written, manifest)
		}
		at := site{folders: []string{path.Dir(manifest)}, judging: project.HasWord(name, judgeNames)}
		for _, step := range steps {
			r.shellText(scripts[step], at)
		}
	}
	return found
}
