package fork

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestSharedCaches(t *testing.T) {
	type names = map[string]string
	const lint, target, build = lintCache, cargoTarget, cargoBuild
	// The project is $W/tree/app, in the work tree $W/tree.
	for name, c := range map[string]struct{ env, files, want names }{
		"nothing is shared":          {},
		"a lint cache":               {env: names{lint: "$W/lint"}, want: names{lint: "lint"}},
		"a lint cache in the tree":   {env: names{lint: "$W/tree/.cache"}, want: names{lint: "tree/.cache"}},
		"a target folder":            {env: names{target: "$W/builds"}, want: names{target: "builds"}},
		"its other variable":         {env: names{"CARGO_BUILD_TARGET_DIR": "$W/builds"}, want: names{target: "builds"}},
		"one in the tree":            {env: names{target: "../builds"}},
		"one beside the tree":        {env: names{target: "../../builds"}, want: names{target: "builds"}},
		"the user's settings":        {files: names{"cargo/config.toml": "[build]\ntarget-dir = '$W/builds'"}, want: names{target: "builds"}},
		"relative, by the old name":  {files: names{"cargo/config": "build.target-dir = 'builds'"}, want: names{target: "builds"}},
		"a comment":                  {files: names{"cargo/config.toml": "[build]\n# target-dir = '$W/builds'"}},
		"settings that are not TOML": {files: names{"cargo/config.toml": "[build"}},
		"the nearest settings win": {files: names{
			"cargo/config.toml": "build.target-dir = 'builds'", "tree/.cargo/config.toml": "build.target-dir = 'out'"}},
		"the environment wins": {env: names{target: "out"}, files: names{"cargo/config.toml": "build.target-dir = 'builds'"}},
		"the last include wins": {want: names{target: "last"}, files: names{
			"cargo/config.toml": "include = ['a.toml', {path = 'b.toml'}]", "cargo/a.toml": "build.target-dir = 'first'",
			"cargo/b.toml": "include = ['config.toml']\nbuild.target-dir = 'last'"}},
		"a build folder":       {env: names{build: "{cargo-cache-home}/builds"}, want: names{build: "cargo/builds"}},
		"one for each project": {env: names{target: "$W/builds", build: "$W/builds/{workspace-path-hash}"}, want: names{target: "builds"}},
	} {
		t.Run(name, func(t *testing.T) {
			work := t.TempDir()
			expand := strings.NewReplacer("$W", work).Replace
			env := names{lint: "off", target: "", build: "", "CARGO_BUILD_TARGET_DIR": "", "CARGO_HOME": "$W/cargo"}
			maps.Copy(env, c.env)
			for variable, value := range env {
				t.Setenv(variable, expand(value))
			}
			for file, content := range c.files {
				file = filepath.Join(work, file)
				if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
					t.Fatal(err)
				}
				if err := os.WriteFile(file, []byte(expand(content)), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			got := sharedCaches(filepath.Join(work, "tree"), filepath.Join(work, "tree", "app"))
			same := func(got, want string) bool { return filepath.Clean(got) == filepath.Join(work, want) }
			if !maps.EqualFunc(got, c.want, same) {
				t.Errorf("got %v, want %v under %s", got, c.want, work)
			}
		})
	}
}

func TestTheLintCacheIsSharedByDefault(t *testing.T) {
	t.Setenv("GOLANGCI_LINT_CACHE", "")
	caches, err := os.UserCacheDir()
	if err != nil {
		t.Skip(err)
	}
	tree := t.TempDir()
	if got, want := sharedCaches(tree, tree)["GOLANGCI_LINT_CACHE"], filepath.Join(caches, "golangci-lint"); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
