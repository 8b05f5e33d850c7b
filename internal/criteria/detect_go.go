package criteria

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

func (p *project) golang(kind string) detection {
	modules := p.goModules()
	if len(modules) == 0 {
		return detection{}
	}
	// A pattern ends where another module begins, so each needs its own.
	var packages string
	for _, module := range modules {
		packages += " " + shellPath("./"+path.Join(module, "..."))
	}
	lint := "go vet" + packages
	if p.has(".golangci.yml", ".golangci.yaml", ".golangci.toml", ".golangci.json") && installed("golangci-lint") {
		lint = strings.TrimSuffix("golangci-lint run"+packages, " ./...")
	}
	// Without -o, a module with one main package would get a binary in its work tree.
	return found(commandOfKind(kind, "go test"+packages, "go build -o "+os.DevNull+packages, lint), langGo, modules...)
}

// goModules lists the folders of the project that go.work uses or, without one, the root's module.
func (p *project) goModules() []string {
	var modules []string
	inBlock := false
	for line := range strings.Lines(withoutComments(p.text("go.work"), "//")) {
		folder, isUse := strings.CutPrefix(strings.TrimSpace(line), "use")
		folder = strings.Trim(folder, " \t\"`")
		switch {
		case isUse && folder == "(":
			inBlock = true
		case folder == ")":
			inBlock = false
		case inBlock && folder != "":
			modules = append(modules, strings.Trim(line, " \t\n\"`"))
		case isUse:
			modules = append(modules, folder)
		}
	}
	if len(modules) == 0 {
		modules = []string{"."}
	}
	for i, module := range modules {
		modules[i] = path.Clean(filepath.ToSlash(module))
	}
	slices.Sort(modules)
	return slices.DeleteFunc(modules, func(module string) bool {
		return !filepath.IsLocal(module) || !p.has(module+"/go.mod")
	})
}
