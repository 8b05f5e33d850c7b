package project

import (
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/yamldoc"
)

func (p *Project) findNodeRoot() nodePackage {
	root := p.nodePackage(".")
	root.members = p.nodeMembers(root)
	return root
}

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
