package project

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/jsondoc"
	"ralph-loop/internal/shell"
)

// nodePackage is a folder with a package.json.
type nodePackage struct {
	folder   string
	manifest gjson.Result
	scripts  map[string]string
	// karmaRunsOnce says that Karma's settings turn its watching off.
	karmaRunsOnce bool
}

func (p *Project) nodePackage(folder string) nodePackage {
	pkg := nodePackage{folder: folder}
	if doc, err := jsondoc.Parse([]byte(p.text(path.Join(folder, "package.json")))); err == nil {
		pkg.manifest = gjson.Parse(doc.Root().Raw())
	}
	pkg.scripts = Scripts(pkg.manifest.Raw)
	karma := withoutComments(p.text(folder+"/karma.conf.js", folder+"/karma.conf.ts", folder+"/karma.conf.cjs"), "//")
	pkg.karmaRunsOnce = strings.Contains(strings.ReplaceAll(karma, " ", ""), "singleRun:true")
	return pkg
}

func (pkg nodePackage) has(script string) bool { return strings.TrimSpace(pkg.scripts[script]) != "" }

func (p *Project) node(kind string) Detection {
	root := p.nodePackage(".")
	manager, members := p.nodeManager(root), p.nodeMembers(root)
	calls := root.workspaceCalls(kind)
	if len(calls) > 0 {
		isLeftOut := func(member nodePackage) bool { return !slices.ContainsFunc(calls, member.selectedBy) }
		members = slices.DeleteFunc(members, isLeftOut)
	}
	var each Detection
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
		if len(d.Commands) > 0 {
			d.folders = append(d.folders, scriptless...)
		}
		return d
	case root.has(kind) && len(d.Commands) > 0 && (len(each.Commands) == 0 || asWritten):
		d.folders = append(d.folders, each.folders...)
		return d
	case !asWritten || len(each.Commands) == 0:
		each.Problems = append(each.Problems, d.Problems...)
	case manager == "npm":
		each.Commands = []string{"npm run " + kind + " --workspaces --if-present"}
	case manager == "pnpm":
		each.Commands = []string{"pnpm -r run " + kind}
	}
	return each
}

// run finds the command for one package's script. unchanged says that nothing stands against the script as it is.
func (pkg nodePackage) run(manager, kind string) (d Detection, unchanged bool) {
	if !pkg.has(kind) {
		// What `npm init` writes would fail a run of every member's script.
		return Detection{}, strings.TrimSpace(pkg.manifest.Get("scripts."+kind).Str) == ""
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
		return Detection{Problems: []string{problem}}, false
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
	return found(command, pkg.folder), unchanged
}

func (p *Project) nodeManager(root nodePackage) string {
	manager, _, _ := strings.Cut(root.manifest.Get("packageManager").Str, "@")
	switch {
	case shell.Among(manager, packageManagers):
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
