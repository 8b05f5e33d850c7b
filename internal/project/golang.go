package project

import (
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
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
	lint := "go vet" + packages
	_, err := exec.LookPath("golangci-lint")
	if p.has(".golangci.yml", ".golangci.yaml", ".golangci.toml", ".golangci.json") && err == nil {
		lint = strings.TrimSuffix("golangci-lint run"+packages, " ./...")
	}
	// Without -o, a module with one main package would get a binary in its work tree.
	return found(commandOfKind(kind, "go test"+packages, "go build -o "+os.DevNull+packages, lint), modules...)
}

// goWorkUse finds the folders of a `use` line or block.
var goWorkUse = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^\s*use\s*(?:\(((?s:.*?))\)\s*$|(.+))`)
})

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
