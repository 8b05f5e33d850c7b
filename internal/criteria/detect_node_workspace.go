package criteria

import (
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/yamldoc"
)

// nodeMembers lists the packages of a workspace, each after those that it depends on.
func (p *project) nodeMembers(root nodePackage) []nodePackage {
	pnpm, _ := yamldoc.Parse(p.text("pnpm-workspace.yaml"))
	patterns := distinctNames(gjson.Get(pnpm.JSON(), "packages"),
		root.manifest.Get("workspaces"), root.manifest.Get("workspaces.packages"))
	var waiting, ordered []nodePackage
	for _, folder := range p.foldersWith("package.json") {
		isMember := false
		for _, pattern := range patterns {
			if pattern, negated := strings.CutPrefix(pattern, "!"); matchesFolder(pattern, folder) {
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

// reachesMembers reports a command that runs scripts in a workspace's members.
func reachesMembers(words []string) bool {
	return len(memberFilters(words)) > 0 || slices.ContainsFunc(words, func(word string) bool {
		return isOneOf(word, "turbo", "nx", "lerna", "workspaces", "--workspaces", "-ws") ||
			isOneOf(word, "-r", "--recursive") && slices.Contains(words, "pnpm")
	})
}

// memberFilters returns the names and folders to which a command limits itself. A leading ! leaves one out.
func memberFilters(words []string) []string {
	var filters []string
	runner := slices.IndexFunc(words, func(word string) bool {
		return isNodeManager(word) || isOneOf(word, "turbo", "lerna")
	})
	for i := runner + 1; runner >= 0 && i < len(words) && words[i] != "--"; i++ {
		flag, value, _ := strings.Cut(words[i], "=")
		if value == "" && i+1 < len(words) {
			value = words[i+1]
		}
		if isOneOf(flag, "--filter", "-F", "--scope", "--workspace", "workspace") ||
			flag == "-w" && words[runner] == "npm" {
			filters = append(filters, value)
		}
	}
	return filters
}

// selectedBy reports whether a command that reaches members takes in this one.
func (pkg nodePackage) selectedBy(words []string) bool {
	filters := memberFilters(words)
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
func (pkg nodePackage) workspaceCalls(script string) [][]string {
	var commands [][]string
	for scripts, i := []string{script}, 0; i < len(scripts); i++ {
		for _, words := range scriptCommands(pkg.scripts[scripts[i]]) {
			if reachesMembers(words) {
				commands = append(commands, words)
			}
			isKnown := func(name string) bool { return slices.Contains(scripts, name) }
			scripts = append(scripts, slices.DeleteFunc(pkg.calls(words), isKnown)...)
		}
	}
	return commands
}
