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

// findParts places the parts from the top. Examples, docs and tests are none.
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
		if name := cmp.Or(byManifest[path.Base(file)], byManifest["*"+path.Ext(file)]); name != "" {
			declared[part{path.Dir(file), name}] = true
		}
	}
	parts := map[part]bool{}
	for _, file := range p.files() {
		if name := byExtension[path.Ext(file)]; name != "" && !InTestFolder(file) {
			if folder := partOf(file, name, declared).folder; !hasPart(strings.ToLower(folder), besideTheCode) {
				parts[part{path.Join(p.folder, folder), name}] = true
			}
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

// Untested names the parts that no test command covers, in one note or none.
func (p *Project) Untested() []string {
	covered := p.Detect("test").covered
	var names []string
	for _, part := range p.parts() {
		// Beside a tested project, loose files such as a page's scripts have no tests to name.
		t := toolchainOf(part)
		isLoose := len(covered) > 0 && t.manifests != "" && !t.isAt(open(p.top, part.folder))
		if !slices.Contains(covered, part) && !isLoose {
			names = append(names, part.String())
		}
	}
	const most = 4
	if len(names) == 0 {
		return nil
	} else if len(names) > most {
		names = append(names[:most-1], fmt.Sprintf("and %d more", len(names)-most+1))
	}
	return []string{"No test command covers " + strings.Join(names, ", ") + ". Add its command to verify."}
}

func isWithin(name, folder string) bool { return strings.HasPrefix(name+"/", folder+"/") }
