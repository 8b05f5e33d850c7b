package project

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
)

// part is the code of one language in a folder: a module, a package, or files that belong to none.
type part struct{ folder, language string }

func (p part) String() string {
	if p.folder == "." {
		return "the root (" + p.language + ")"
	}
	return p.folder + " (" + p.language + ")"
}

func (p *Project) findParts() []part {
	byExtension, byManifest := map[string]string{}, map[string]string{}
	declared := map[part]bool{}
	for _, t := range toolchains() {
		for _, extension := range strings.Fields(t.extensions) {
			byExtension[extension] = t.language
		}
		for _, manifest := range strings.Fields(t.manifests) {
			byManifest[manifest] = t.language
		}
		declared[part{".", t.language}] = p.has(strings.Fields(t.rootFiles)...)
	}
	for _, file := range p.files() {
		if name := byManifest[path.Base(file)]; name != "" {
			declared[part{path.Dir(file), name}] = true
		}
	}
	parts := map[part]bool{}
	for _, file := range p.files() {
		if name := byExtension[path.Ext(file)]; name != "" {
			parts[partOf(file, name, declared)] = true
		}
	}
	return slices.SortedFunc(maps.Keys(parts), func(a, b part) int {
		return cmp.Or(cmp.Compare(a.folder, b.folder), cmp.Compare(a.language, b.language))
	})
}

// partOf returns the nearest declared part above a source file, or else its top folder.
func partOf(file, language string, declared map[part]bool) part {
	top := "."
	for folder := path.Dir(file); ; top, folder = folder, path.Dir(folder) {
		if declared[part{folder, language}] {
			return part{folder, language}
		}
		if folder == "." {
			return part{top, language}
		}
	}
}

// Uncovered names the parts that the commands leave out. It takes one detection of each kind.
func (p *Project) Uncovered(detected []Detection) []string {
	if len(detected) == 0 {
		return nil
	}
	left := map[string][]part{}
	for _, part := range p.parts() {
		var lacking []string
		covered := false
		for _, d := range detected {
			if slices.Contains(d.covered, part) {
				covered = true
			} else if len(d.Commands) > 0 { // a kind with no command at all has a note of its own
				lacking = append(lacking, d.Kind)
			}
		}
		heading := "No command covers"
		if covered {
			heading = "No " + strings.Join(lacking, " or ") + " command covers"
		}
		if !covered || len(lacking) > 0 {
			left[heading] = append(left[heading], part)
		}
	}
	var notes []string
	for _, heading := range slices.Sorted(maps.Keys(left)) {
		notes = append(notes, heading+" "+nameParts(left[heading])+".")
	}
	if len(notes) > 0 {
		notes[len(notes)-1] += " To check such a part, give its command with --verify, or write a criteria file."
	}
	return notes
}

// nameParts lists parts. Many of one language in one top folder are counted, under the folder that they share.
func nameParts(parts []part) string {
	const many = 4
	groups := map[part][]part{}
	topOf := func(p part) part { return part{strings.Split(p.folder, "/")[0], p.language} }
	for _, p := range parts {
		groups[topOf(p)] = append(groups[topOf(p)], p)
	}
	var names []string
	for _, p := range parts {
		switch group := groups[topOf(p)]; {
		case len(group) < many:
			names = append(names, p.String())
		case p == group[0]:
			for slices.ContainsFunc(group, func(other part) bool { return !isWithin(other.folder, p.folder) }) {
				p.folder = path.Dir(p.folder)
			}
			names = append(names, fmt.Sprintf("%d parts in %s", len(group), p))
		}
	}
	return strings.Join(names, ", ")
}

func isWithin(name, folder string) bool { return strings.HasPrefix(name+"/", folder+"/") }
