package suite

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/shell"
)

// packageManager follows the package scripts that a command runs, and reports whether there were any.
func (r *reach) packageManager(program string, args []string, at site, wraps bool) bool {
	everywhere := shell.Among(program, "turbo lerna nx")
	var names []string
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		flag, value, joined := strings.Cut(args[i], "=")
		isFolder := shell.Among(flag, "--prefix -C --dir --cwd")
		isMember := shell.Among(flag, "-w --workspace --filter -F workspace")
		if (isFolder || isMember) && !joined && i+1 < len(args) {
			i++
			value = args[i]
		}
		switch {
		case isFolder:
			at = r.enter(at, value)
		case isMember || shell.Among(flag, "-r --recursive --workspaces -ws workspaces"):
			everywhere = true
		case !shell.IsFlag(flag) && !shell.Among(flag, "run run-script foreach run-many"):
			names = append(names, args[i])
		}
	}
	if shell.Among(program, "npm pnpm yarn bun node") {
		names = names[:min(1, len(names))]
	}
	found := false
	for _, name := range names {
		if program == "concurrently" && strings.Contains(name, " ") {
			r.shellText(name, at)
		} else if shell.Among(name, "t tst") {
			name = "test"
		}
		for _, manifest := range r.manifests(at, everywhere) {
			found = r.packageScripts(manifest, strings.TrimPrefix(name, "npm:")) || found
		}
	}
	// `bun test` is a runner of its own.
	r.opaque = r.opaque || !found && !wraps && !installs(program, args) || program == "bun"
	return found
}

func (r *reach) manifests(at site, everywhere bool) []string {
	if everywhere {
		return slices.DeleteFunc(slices.Sorted(maps.Keys(r.present)), func(name string) bool {
			return path.Base(name) != "package.json" || isInstalled(name) || isTest(name)
		})
	}
	if name := r.find(at.folders, "package.json"); name != "" {
		return []string{name}
	}
	return nil
}

func scriptsOf(manifest string) map[string]string {
	scripts := map[string]string{}
	for name, script := range gjson.Get(manifest, "scripts").Map() {
		// What `npm init` writes is no check.
		if !strings.Contains(script.String(), "no test specified") {
			scripts[name] = script.String()
		}
	}
	return scripts
}

// packageScripts follows the scripts that a name or a pattern stands for, with those that run before and after them.
func (r *reach) packageScripts(manifest, pattern string) (found bool) {
	r.read[manifest] = true
	old, now := scriptsOf(r.text(manifest)), scriptsOf(r.now(manifest).Content)
	for _, name := range union(slices.Collect(maps.Keys(old)), slices.Collect(maps.Keys(now))) {
		if !shell.Wildcard(pattern, name) {
			continue
		}
		if found = true; !r.first("package", manifest, name) {
			continue
		}
		scripts, steps := old, []string{"pre" + name, name, "post" + name}
		if _, had := old[name]; had && r.existed(manifest) {
			r.packages[manifest] = append(r.packages[manifest], steps...)
		} else if scripts = now; name == pattern {
			r.written = append(r.written, manifest)
		}
		for _, step := range steps {
			r.shellText(scripts[step], site{folders: []string{path.Dir(manifest)}, judging: hasWord(name, judgeNames)})
		}
	}
	return found
}
