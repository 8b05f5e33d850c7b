package project

import (
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/yamldoc"
)

// nodeMembers lists the packages of a workspace, each after those that it depends on.
func (p *Project) nodeMembers(root nodePackage) []nodePackage {
	pnpm, _ := yamldoc.Parse(p.text("pnpm-workspace.yaml"))
	patterns := slices.Concat(gjson.Get(pnpm.JSON(), "packages").Array(),
		root.manifest.Get("workspaces").Array(), root.manifest.Get("workspaces.packages").Array())
	var waiting, ordered []nodePackage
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
	var take func(i int)
	take = func(i int) {
		member := waiting[i]
		waiting = slices.Delete(waiting, i, i+1)
		needs := member.manifest.Get("dependencies").Map()
		maps.Copy(needs, member.manifest.Get("devDependencies").Map())
		isNeeded := func(other nodePackage) bool { return needs[other.manifest.Get("name").Str].Exists() }
		for next := slices.IndexFunc(waiting, isNeeded); next >= 0; next = slices.IndexFunc(waiting, isNeeded) {
			take(next)
		}
		ordered = append(ordered, member)
	}
	for len(waiting) > 0 {
		take(0)
	}
	return ordered
}

// selectedBy reports whether a command that reaches members takes in this one.
func (pkg nodePackage) selectedBy(call ScriptCall) bool {
	filters := call.filters
	selected := !slices.ContainsFunc(filters, func(filter string) bool { return !strings.HasPrefix(filter, "!") })
	for _, filter := range filters {
		pattern, negated := strings.CutPrefix(strings.TrimSuffix(filter, "..."), "!")
		name := pkg.manifest.Get("name").Str
		if pattern == "*" || matchesFolder(pattern, pkg.folder) || matchesFolder(pattern, name) {
			selected = !negated
		}
	}
	return selected
}

// workspaceCalls lists the commands that reach members, in a script and in those that it calls.
func (pkg nodePackage) workspaceCalls(script string) (calls []ScriptCall) {
	for scripts, i := []string{script}, 0; i < len(scripts); i++ {
		for _, words := range scriptCommands(pkg.scripts[scripts[i]]) {
			call := scriptCallIn(words)
			if call.InMembers {
				calls = append(calls, call)
			}
			isKnown := func(name string) bool { return slices.Contains(scripts, name) }
			scripts = append(scripts, slices.DeleteFunc(pkg.calledBy(call), isKnown)...)
		}
	}
	return calls
}
