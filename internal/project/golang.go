package project

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ralph-loop/internal/text"
)

func (p *Project) golang(kind string) Detection {
	modules := p.goModules()
	if len(modules) == 0 {
		return Detection{}
	}
	// A pattern ends where another module begins, so each needs its own.
	var packages string
	for _, module := range modules {
		packages += " " + shellPath("./"+path.Join(module, "..."))
	}
	if kind == "lint" && len(p.matching(".golangci.{yml,yaml,toml,json}")) > 0 && installed("golangci-lint") {
		// Its settings may turn fixing on.
		return found(strings.TrimSuffix("golangci-lint run --fix=false"+packages, " ./..."), "golangci-lint")
	}
	tool := commandOfKind(kind, "go test", "go build", "go vet")
	// Without -o, a module with one main package would get a binary in its work tree.
	command := commandOfKind(kind, tool+packages, tool+" -o "+os.DevNull+packages, tool+packages)
	return found(command, tool, modules...)
}

// goWorkUse finds the folders of a `use` line or block.
var goWorkUse = text.Pattern(`(?m)^\s*use\s*(?:\(((?s:.*?))\)\s*$|(.+))`)

// goModules lists the folders of the project that go.work uses or, without one, the root's module.
func (p *Project) goModules() []string {
	var modules []string
	for _, use := range goWorkUse().FindAllStringSubmatch(withoutComments(p.text("go.work"), "//"), -1) {
		for line := range strings.Lines(use[1] + use[2]) {
			if folder := strings.Trim(line, " \t\n\"`"); folder != "" {
				modules = append(modules, path.Clean(filepath.ToSlash(folder)))
			}
		}
	}
	if len(modules) == 0 {
		modules = []string{"."}
	}
	slices.Sort(modules)
	return slices.DeleteFunc(modules, func(module string) bool {
		return !filepath.IsLocal(module) || !p.has(module+"/go.mod")
	})
}
