package criteria

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/jsondoc"
)

// nodePackage is a folder with a package.json.
type nodePackage struct {
	folder   string
	manifest gjson.Result
	scripts  map[string]string
	// karmaRunsOnce says that Karma's settings turn its watching off.
	karmaRunsOnce bool
}

func (p *project) nodePackage(folder string) nodePackage {
	pkg := nodePackage{folder: folder, scripts: map[string]string{}}
	if doc, err := jsondoc.Parse([]byte(p.text(path.Join(folder, "package.json")))); err == nil {
		pkg.manifest = gjson.Parse(doc.Root().Raw())
	}
	for name, script := range pkg.manifest.Get("scripts").Map() {
		if strings.TrimSpace(script.Str) != "" {
			pkg.scripts[name] = script.Str
		}
	}
	karma := withoutComments(p.text(folder+"/karma.conf.js", folder+"/karma.conf.ts", folder+"/karma.conf.cjs"), "//")
	pkg.karmaRunsOnce = strings.Contains(strings.ReplaceAll(karma, " ", ""), "singleRun:true")
	return pkg
}

// has reports a script other than the one that `npm init` writes.
func (pkg nodePackage) has(script string) bool {
	return pkg.scripts[script] != "" && !strings.Contains(pkg.scripts[script], "no test specified")
}

func (p *project) node(kind string) detection {
	root := p.nodePackage(".")
	manager, members := p.nodeManager(root), p.nodeMembers(root)
	calls := root.workspaceCalls(kind)
	if len(calls) > 0 {
		isLeftOut := func(member nodePackage) bool { return !slices.ContainsFunc(calls, member.selectedBy) }
		members = slices.DeleteFunc(members, isLeftOut)
	}
	var each detection
	// asWritten says that every member's script is fit to run as it is.
	asWritten := true
	var scriptless []string
	for _, member := range members {
		d, unchanged := member.run(manager, kind)
		each.add(d)
		asWritten = asWritten && unchanged
		if !member.has(kind) {
			scriptless = append(scriptless, member.folder)
		}
	}
	d, _ := root.run(manager, kind)
	switch {
	case root.has(kind) && len(calls) == 0:
		// One jest or eslint at the root takes in the members, unless they have a way of their own.
		d.covered = append(d.covered, found(d.command(), langNode, scriptless...).covered...)
		return d
	case root.has(kind) && len(d.commands) > 0 && (len(each.commands) == 0 || asWritten):
		d.covered = append(d.covered, each.covered...)
		return d
	case !asWritten || len(each.commands) == 0:
		each.problems = append(each.problems, d.problems...)
	case manager == "npm":
		each.commands = []string{"npm run " + kind + " --workspaces --if-present"}
	case manager == "pnpm":
		each.commands = []string{"pnpm -r run " + kind}
	}
	return each
}

// run finds the command for one package's script. unchanged says that nothing stands against the script as it is.
func (pkg nodePackage) run(manager, kind string) (d detection, unchanged bool) {
	if !pkg.has(kind) {
		return detection{}, pkg.scripts[kind] == ""
	}
	script, once := kind, pkg.runOnce(manager, kind, nil)
	unchanged = once.isPlain()
	for _, suffix := range []string{":ci", ":run", ":once"} {
		other := pkg.runOnce(manager, kind+suffix, nil)
		if !once.isPlain() && pkg.has(kind+suffix) && other.isPlain() {
			script, once = kind+suffix, other
		}
	}
	if once.endless != "" {
		problem := fmt.Sprintf("the %s script in %s never ends (%s); add a %s:ci script that does",
			kind, path.Join(pkg.folder, "package.json"), once.endless, kind)
		return detection{problems: []string{problem}}, false
	}
	command := manager + " run " + script
	// `bun test` is bun's own runner, not the script, and `pnpm test` refuses the script's flags.
	if script == "test" && manager != "bun" && (manager != "pnpm" || len(once.args) == 0) {
		command = manager + " test"
	}
	if len(once.args) > 0 && manager == "npm" {
		command += " --"
	}
	command = strings.Join(append([]string{command}, once.args...), " ")
	if once.needsCI {
		command = asInCI(command)
	}
	if pkg.folder != "." && shellIsCmd() {
		// Brackets make no subshell there.
		command = "pushd " + shellPath(pkg.folder) + " && " + command + " && popd"
	} else if pkg.folder != "." {
		command = "(cd " + shellPath("./"+pkg.folder) + " && " + command + ")"
	}
	return found(command, langNode, pkg.folder), unchanged
}

func (p *project) nodeManager(root nodePackage) string {
	manager, _, _ := strings.Cut(root.manifest.Get("packageManager").Str, "@")
	switch {
	case isNodeManager(manager):
		return manager
	case p.has("pnpm-lock.yaml", "pnpm-workspace.yaml"):
		return "pnpm"
	case p.has("yarn.lock"):
		return "yarn"
	case p.has("bun.lock", "bun.lockb"):
		return "bun"
	}
	return "npm"
}

func isNodeManager(word string) bool { return isOneOf(word, "npm", "pnpm", "yarn", "bun") }
