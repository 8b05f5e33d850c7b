package project

import (
	"path"
	"slices"
	"strings"
)

func (p *Project) makefile() string { return p.text(MakefileNames()...) }

// makeRecipes returns the commands of each target that the makefile itself spells out. A rule that comes from a
// pattern or an included file is not the project's own word.
func (p *Project) makeRecipes() map[string]string {
	recipes := map[string]string{}
	for _, line := range ParseMake(p.makefile()) {
		for _, target := range line.Names {
			switch line.Kind {
			case Rule:
				recipes[target] += ""
			case Recipe:
				recipes[target] += strings.TrimLeft(line.Value, RecipePrefixes) + "\n"
			}
		}
	}
	return recipes
}

// withMake puts a make target in the place of the usual commands: it is the project's own word on how it is done.
func (p *Project) withMake(usual Detection) Detection {
	recipes, target := p.makeRecipes(), usual.Kind
	overrules := func(t toolchain) bool { return p.has(strings.Fields(t.overMake)...) }
	if _, exists := recipes[target]; !exists && !slices.ContainsFunc(toolchains(), overrules) {
		target = commandOfKind(usual.Kind, "check", "all", "")
	}
	recipe, exists := recipes[target]
	if !exists {
		return usual
	}
	command, scripts := "make "+target, p.nodePackage(".")
	for _, words := range scriptCommands(recipe) {
		once := scripts.fixForCommand(words, nil)
		if len(once.args) > 0 || once.endless != "" {
			usual.Problems = append(usual.Problems, "`make "+target+"` never ends ("+strings.Join(words, " ")+")")
			return usual
		}
		if once.needsCI {
			command = asInCI("make " + target)
		}
	}
	return Detection{Kind: usual.Kind, Commands: []string{command}, covered: p.coveredByMake(usual.covered)}
}

// coveredByMake guesses what a Makefile deals with: a part whose folder it names, and a language whose tool it names,
// as far as that tool reaches from the root. The usual parts are those that the tools' own commands would cover.
func (p *Project) coveredByMake(usual []part) []part {
	text := withoutComments(p.makefile(), "#")
	parts := p.parts()
	oneLanguage := !slices.ContainsFunc(parts, func(other part) bool { return other.language != parts[0].language })
	handled, hasManifests := map[string]bool{}, map[string]bool{}
	for _, t := range toolchains() {
		handled[t.language] = oneLanguage || mentions(text, strings.Fields(t.tools)...)
		hasManifests[t.language] = t.manifests != ""
	}
	words := splitAt(text, " \t\n\"'();=&")
	return slices.DeleteFunc(slices.Clone(parts), func(part part) bool {
		inReach := part.folder == "." || !hasManifests[part.language] || slices.Contains(usual, part)
		named := part.folder != "." && slices.ContainsFunc(words, func(word string) bool {
			return isWithin(path.Clean(word), part.folder)
		})
		return !named && (!inReach || !handled[part.language])
	})
}
