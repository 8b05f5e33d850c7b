package project

import (
	"path"
	"slices"

	"github.com/pelletier/go-toml/v2"

	"ralph-loop/internal/text"
)

func (p *Project) rust(kind string) Detection {
	if !p.has("Cargo.toml") {
		return Detection{}
	}
	scope, crates := "", []string{"."}
	if workspace := p.cargoWorkspace("."); workspace != nil {
		// Otherwise cargo takes only the root package, or the default members.
		scope = " --workspace"
		// Cargo refuses any other crate that is below a workspace and no member of it.
		crates = append(crates, slices.DeleteFunc(p.foldersWith("Cargo.toml"), func(crate string) bool {
			return p.cargoWorkspace(crate) != nil || slices.ContainsFunc(workspace.Exclude, func(folder string) bool {
				return isWithin(crate, path.Clean(folder))
			})
		})...)
	}
	lint := ""
	if ci := p.text(p.matching(ciFiles)...); deniesClippy().MatchString(ci) {
		lint = "cargo clippy" + scope + " -- -D warnings"
	} else if p.has("clippy.toml", ".clippy.toml") || mentions(ci+p.text("Cargo.toml"), "clippy") {
		lint = "cargo clippy" + scope
	}
	command := commandOfKind(kind, "cargo test"+scope, "cargo build"+scope, lint)
	return found(command, "cargo "+commandOfKind(kind, "test", "build", "clippy"), crates...)
}

var deniesClippy = text.Pattern(`clippy.*(-D|--deny) *warnings`)

type cargoWorkspace struct{ Exclude []string }

func (p *Project) cargoWorkspace(folder string) *cargoWorkspace {
	var manifest struct{ Workspace *cargoWorkspace }
	// Cargo itself will say what is wrong with a manifest.
	_ = toml.Unmarshal([]byte(p.text(folder+"/Cargo.toml")), &manifest)
	return manifest.Workspace
}
