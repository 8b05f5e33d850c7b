package criteria

import (
	"path"
	"slices"
	"strings"
)

func (p *project) makefile() string { return p.text("GNUmakefile", "makefile", "Makefile") }

// makeRecipes returns the commands of each target.
func (p *project) makeRecipes() map[string]string {
	recipes := map[string]string{}
	var targets []string
	for line := range strings.Lines(withoutComments(p.makefile(), "#")) {
		names, rest, isRule := strings.Cut(line, ":")
		commands := ""
		if line[0] == '\t' {
			commands = strings.TrimLeft(line, "\t@-")
		} else if isRule && !strings.Contains(names, "=") && !strings.HasPrefix(strings.TrimLeft(rest, ":"), "=") {
			targets = strings.Fields(names)
		}
		for _, target := range targets {
			recipes[target] += commands
		}
	}
	return recipes
}

// withMake puts a make target in the place of the usual commands: it is the project's own word on how it is done.
func (p *project) withMake(kind string, usual detection) detection {
	recipes, target := p.makeRecipes(), kind
	if _, exists := recipes[target]; !exists && !p.has("go.mod", "go.work", "package.json", "Cargo.toml",
		"pyproject.toml", "pom.xml", "build.gradle", "build.gradle.kts") {
		target = commandOfKind(kind, "check", "all", "")
	}
	recipe, exists := recipes[target]
	if !exists {
		return usual
	}
	command, scripts := "make "+target, p.nodePackage(".")
	for _, words := range scriptCommands(recipe) {
		once := scripts.fixForCommand(words, nil)
		if len(once.args) > 0 || once.endless != "" {
			usual.problems = append(usual.problems, "`make "+target+"` never ends ("+strings.Join(words, " ")+")")
			return usual
		}
		if once.needsCI {
			command = asInCI("make " + target)
		}
	}
	return detection{commands: []string{command}, covered: p.coveredByMake(usual.covered)}
}

// coveredByMake guesses what a Makefile deals with: a part whose folder it names, and a language whose tool it names,
// as far as that tool reaches from the root. The usual parts are those that the tools' own commands would cover.
func (p *project) coveredByMake(usual []part) []part {
	text := withoutComments(p.makefile(), "#")
	parts := p.parts()
	oneLanguage := !slices.ContainsFunc(parts, func(other part) bool { return other.language != parts[0].language })
	handled, hasManifests := map[string]bool{}, map[string]bool{}
	for _, l := range languages() {
		handled[l.name] = oneLanguage || mentions(text, strings.Fields(l.tools)...)
		hasManifests[l.name] = l.manifests != ""
	}
	words := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t\n\"'();=&", r) })
	return slices.DeleteFunc(slices.Clone(parts), func(part part) bool {
		inReach := part.folder == "." || !hasManifests[part.language] || slices.Contains(usual, part)
		named := part.folder != "." && slices.ContainsFunc(words, func(word string) bool {
			return isWithin(path.Clean(word), part.folder)
		})
		return !named && (!inReach || !handled[part.language])
	})
}
