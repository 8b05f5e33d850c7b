package project

import (
	"path"
	"slices"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/pelletier/go-toml/v2"
)

func (p *Project) rust(kind string) Detection {
	if !p.has("Cargo.toml") {
		return Detection{}
	}
	var manifest struct {
		Workspace *struct{ Members, Exclude []string }
	}
	// Cargo itself will say what is wrong with a manifest.
	_ = toml.Unmarshal([]byte(p.text("Cargo.toml")), &manifest)
	scope, crates := "", []string{"."}
	if workspace := manifest.Workspace; workspace != nil {
		// Otherwise cargo takes only the root package, or the default members.
		scope, crates = " --workspace", p.cargoMembers(workspace.Members, workspace.Exclude)
	}
	command := commandOfKind(kind, "cargo test"+scope, "cargo build"+scope, "cargo clippy"+scope+" -- -D warnings")
	return found(command, crates...)
}

// cargoMembers lists the crates that a workspace names, and those that they depend on by path.
func (p *Project) cargoMembers(patterns, excluded []string) []string {
	members := []string{"."}
	add := func(crate string) {
		isExcluded := slices.ContainsFunc(excluded, func(folder string) bool {
			return isWithin(crate, path.Clean(folder))
		})
		if !slices.Contains(members, crate) && (!isExcluded || slices.Contains(patterns, crate)) {
			members = append(members, crate)
		}
	}
	crates := p.foldersWith("Cargo.toml")
	for _, crate := range crates {
		if slices.ContainsFunc(patterns, func(pattern string) bool { return matchesFolder(pattern, crate) }) {
			add(crate)
		}
	}
	for i := 0; i < len(members); i++ {
		var manifest map[string]any
		_ = toml.Unmarshal([]byte(p.text(members[i]+"/Cargo.toml")), &manifest)
		delete(manifest, "patch")
		for _, dependency := range pathsIn(manifest) {
			if crate := path.Join(members[i], dependency); slices.Contains(crates, crate) {
				add(crate)
			}
		}
	}
	return members
}

func matchesFolder(pattern, folder string) bool {
	matches, _ := doublestar.Match(path.Clean(pattern), folder)
	return matches
}

// pathsIn returns the value of each "path" key in a table and the tables within it.
func pathsIn(table map[string]any) []string {
	var paths []string
	for key, value := range table {
		if inner, ok := value.(map[string]any); ok {
			paths = append(paths, pathsIn(inner)...)
		} else if text, ok := value.(string); ok && key == "path" {
			paths = append(paths, text)
		}
	}
	return paths
}
