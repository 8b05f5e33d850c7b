package project

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/shell"
	"ralph-loop/internal/yamldoc"
)

// nodePackage is a folder with a package.json.
type nodePackage struct {
	project      *Project
	folder, name string
	manifest     gjson.Result
	scripts      map[string]string
	needs        map[string]gjson.Result
	// members are those of the workspace whose root this is.
	members []nodePackage
}

func (p *Project) nodePackage(folder string) nodePackage {
	manifest := gjson.Parse(p.text(folder + "/package.json"))
	return nodePackage{project: p, folder: folder, name: manifest.Get("name").Str, manifest: manifest,
		scripts: Scripts(manifest.Raw), needs: manifest.Get("[dependencies,devDependencies]|@join").Map()}
}

func (pkg nodePackage) declares(name string) bool { return pkg.needs[name].Exists() }

// findNodeRoot reads the root's package, with a workspace's members each after those that it depends on.
func (p *Project) findNodeRoot() nodePackage {
	root := p.nodePackage(".")
	pnpm, _ := yamldoc.Parse(p.text("pnpm-workspace.yaml"))
	patterns := slices.Concat(gjson.Get(pnpm.JSON(), "packages").Array(),
		root.manifest.Get("workspaces").Array(), root.manifest.Get("workspaces.packages").Array())
	var waiting []nodePackage
	for _, folder := range p.foldersWith("package.json") {
		isMember := false
		for _, pattern := range patterns {
			if pattern, negated := strings.CutPrefix(pattern.Str, "!"); matchesFolder(pattern, folder) {
				isMember = !negated
			}
		}
		if isMember && folder != "." {
			waiting = append(waiting, p.nodePackage(folder))
		}
	}
	isReady := func(member nodePackage) bool {
		return !slices.ContainsFunc(waiting, func(other nodePackage) bool { return member.declares(other.name) })
	}
	for len(waiting) > 0 {
		// In a cycle, none is ready.
		next := max(0, slices.IndexFunc(waiting, isReady))
		root.members = append(root.members, waiting[next])
		waiting = slices.Delete(waiting, next, next+1)
	}
	return root
}

// node takes the root's script, which speaks for a workspace's members too. Without one it takes theirs.
func (p *Project) node(kind string) Detection {
	root, manager := p.nodeRoot(), p.nodeManager()
	d, _ := root.run(manager, kind)
	if len(d.checks) > 0 {
		for _, folder := range p.foldersWith("package.json") {
			if slices.ContainsFunc(root.members, func(m nodePackage) bool { return isWithin(folder, m.folder) }) {
				d.folders = append(d.folders, folder)
			}
		}
		return d
	} else if d.Problems != nil && kind != "test" {
		return d
	}
	// asWritten says that every member's script has the kind's name, and is fit to run as it is.
	asWritten := true
	for _, member := range root.members {
		more, unchanged := member.run(manager, kind)
		if hasPart(member.folder, besideTheCode) && len(more.checks) > 0 {
			more, unchanged = Detection{}, false
		}
		d.add(more)
		asWritten = asWritten && unchanged
	}
	if len(d.checks) == 0 {
		d.add(root.declaredTool(manager, kind))
		return d
	}
	all := check{line: d.Command(), runs: []string{"each member's " + kind}}
	if asWritten && manager == "npm" {
		all.line = "npm run " + kind + " --workspaces --if-present"
	} else if asWritten && manager == "pnpm" {
		all.line = "pnpm -r run " + kind
	}
	d.checks = []check{all}
	return d
}

// run finds the command for one package's script. unchanged says that a run of every member's script would do the same.
func (pkg nodePackage) run(manager, kind string) (d Detection, unchanged bool) {
	wanted := entryNames(kind)
	if kind == "types" && mentions(pkg.scripts["check"], "tsc svelte astro") {
		wanted = append(wanted, "check")
	}
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(pkg.scripts)), func(name string) bool {
		return !slices.ContainsFunc(shell.Commands(pkg.scripts[name]), func(words []string) bool {
			return !shell.Among(words[0], "echo exit true")
		})
	})
	examine := func(name string) conduct { return pkg.conductOfScript(manager, name, nil) }
	script, c := chooseEntry(wanted, names, examine)
	if script == "" {
		// What `npm init` writes would fail a run of every member's script.
		return Detection{}, !pkg.manifest.Get("scripts." + kind).Exists()
	}
	command := manager + " run " + shellPath(script)
	// `bun test` is bun's own runner, not the script, and `pnpm test` refuses the script's flags.
	if script == "test" && manager != "bun" && (manager != "pnpm" || len(c.args) == 0) {
		command = manager + " test"
	}
	if len(c.args) > 0 && manager == "npm" {
		command += " --"
	}
	command = strings.Join(append([]string{command}, c.args...), " ")
	subject := "the " + script + " script in " + path.Join(pkg.project.folder, pkg.folder, "package.json")
	return c.detection(command, subject, pkg.folder), script == kind && c.isPlain()
}

// declaredTool starts a test runner or a type checker that the package depends on and has no script for.
func (pkg nodePackage) declaredTool(manager, kind string) Detection {
	if manager == "npm" {
		manager = "npx --no-install"
	}
	hasTests := func() bool { return slices.ContainsFunc(pkg.project.files(), isNodeTest) }
	// In a workspace, or with references, the root's settings may be only a base for others.
	settings := pkg.project.text("tsconfig.json")
	isTyped := kind == "types" && settings != "" && len(pkg.members) == 0 && !strings.Contains(settings, `"references"`)
	switch {
	case kind == "test" && pkg.declares("vitest") && hasTests():
		return found(manager+" vitest run", "vitest", ".")
	case kind == "test" && pkg.declares("jest") && hasTests():
		return found(manager+" jest", "jest", ".")
	case isTyped && pkg.declares("vue-tsc"):
		return found(manager+" vue-tsc --noEmit", "vue-tsc")
	case isTyped && pkg.declares("typescript") && !slices.ContainsFunc([]string{"vue", "svelte", "next"}, pkg.declares):
		// Those check types in a way of their own.
		return found(manager+" tsc --noEmit", "tsc")
	}
	return Detection{}
}

func isNodeTest(file string) bool { return Language(file) == "js" && IsTest(file) }

// nodeManager goes by the nearest folder that says, since a workspace's member has no lock file.
func (p *Project) nodeManager() string {
	manager, _, _ := strings.Cut(gjson.Get(p.text("package.json"), "packageManager").Str, "@")
	switch {
	case shell.Among(manager, packageManagers):
		return manager
	case p.has("pnpm-lock.yaml", "pnpm-workspace.yaml"):
		return "pnpm"
	case p.has("yarn.lock"):
		return "yarn"
	case p.has("bun.lock", "bun.lockb"):
		return "bun"
	case p.folder == "." || p.has("package-lock.json"):
		return "npm"
	}
	return open(p.top, path.Dir(p.folder)).nodeManager()
}
