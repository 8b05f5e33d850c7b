package criteria

import (
	"cmp"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"ralph-loop/internal/textfile"
)

// detectable lists what may follow "Detect:".
const detectable = "test, build, lint, " + probeComments + ", " + probeCI + ", " + probeApproval

// detect returns the command for a kind of check in this project, or the reason why there is none.
func detect(root, kind string) (command string, pendingExit int, reason string) {
	if strings.HasPrefix(kind, "review-") {
		if !installed("gh") {
			return "", 0, "gh is not installed"
		}
		binary := `"$RALPH_LOOP_BIN"`
		if runtime.GOOS == "windows" && !installed("sh") {
			binary = `"%RALPH_LOOP_BIN%"`
		}
		if kind == probeCI {
			pendingExit = exitPending
		}
		return binary + " probe " + kind, pendingExit, ""
	}
	p := project(root)
	languages := []string{p.goCommand(kind), p.nodeCommand(kind), p.pythonCommand(kind), p.rustCommand(kind)}
	all := strings.Join(slices.DeleteFunc(languages, func(command string) bool { return command == "" }), " && ")
	// A make target is the project's own word on how it is done.
	return cmp.Or(p.makeCommand(kind), all), 0, "no " + kind + " command was detected"
}

func installed(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

// project is a project's root folder.
type project string

func (p project) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, err := os.Stat(filepath.Join(string(p), name))
		return err == nil
	})
}

// text joins the content of those files that exist.
func (p project) text(names ...string) string {
	var all strings.Builder
	for _, name := range names {
		if text, err := textfile.ReadText(filepath.Join(string(p), name)); err == nil {
			all.WriteString(text + "\n")
		}
	}
	return all.String()
}

func pick(kind, test, build, lint string) string {
	return map[string]string{"test": test, "build": build, "lint": lint}[kind]
}

func (p project) goCommand(kind string) string {
	if !p.has("go.mod") {
		return ""
	}
	lint := "go vet ./..."
	if p.has(".golangci.yml", ".golangci.yaml", ".golangci.toml", ".golangci.json") && installed("golangci-lint") {
		lint = "golangci-lint run"
	}
	// Without -o, a module with one main package would get a binary in its work tree.
	return pick(kind, "go test ./...", "go build -o "+os.DevNull+" ./...", lint)
}

func (p project) rustCommand(kind string) string {
	if !p.has("Cargo.toml") {
		return ""
	}
	return pick(kind, "cargo test", "cargo build", "cargo clippy -- -D warnings")
}

func (p project) nodeCommand(kind string) string {
	var manifest struct {
		PackageManager string
		Scripts        map[string]any
	}
	_ = json.Unmarshal([]byte(p.text("package.json")), &manifest)
	script, _ := manifest.Scripts[kind].(string)
	if strings.TrimSpace(script) == "" || strings.Contains(script, "no test specified") {
		return ""
	}
	manager, _, _ := strings.Cut(manifest.PackageManager, "@")
	switch {
	case slices.Contains([]string{"npm", "pnpm", "yarn", "bun"}, manager):
	case p.has("pnpm-lock.yaml"):
		manager = "pnpm"
	case p.has("yarn.lock"):
		manager = "yarn"
	case p.has("bun.lock", "bun.lockb"):
		manager = "bun"
	default:
		manager = "npm"
	}
	// `bun test` is bun's own runner, not the script.
	if kind == "test" && manager != "bun" {
		return manager + " test"
	}
	return manager + " run " + kind
}

func (p project) pythonCommand(kind string) string {
	manifests := []string{"pyproject.toml", "setup.py", "setup.cfg", "tox.ini", "pytest.ini", "Pipfile", "requirements.txt", "requirements-dev.txt"}
	if !p.has(manifests...) {
		return ""
	}
	config := p.text(manifests...)
	python, isolated := p.python()
	// Outside a project's own environment, a tool is called by name: a missing one is then unavailable, not failing.
	tool := func(name string) string {
		if isolated {
			return python + " -m " + name
		}
		return name
	}
	switch {
	case kind == "build":
		return python + ` -m compileall -q -x "[/\\\\]([.]|venv|node_modules)" .`
	case kind == "test" && !p.has("pytest.ini", "conftest.py", "tests/conftest.py") && !strings.Contains(config, "pytest"):
		return cmp.Or(p.unittestCommand(python), tool("pytest"))
	case kind == "test":
		return tool("pytest")
	case p.has("ruff.toml", ".ruff.toml") || strings.Contains(config, "ruff"):
		return tool("ruff") + " check ."
	case p.has(".flake8") || strings.Contains(config, "flake8"):
		return tool("flake8")
	}
	return ""
}

// python returns how to start the interpreter, and whether it has an environment of the project's own.
func (p project) python() (command string, isolated bool) {
	switch {
	case p.has("uv.lock"):
		return "uv run python", true
	case p.has("poetry.lock"):
		return "poetry run python", true
	case p.has(".venv/bin/python"):
		return ".venv/bin/python", true
	case p.has("venv/bin/python"):
		return "venv/bin/python", true
	case runtime.GOOS == "windows":
		return "python", false
	}
	return "python3", false
}

// unittestCommand requires a TestCase in every test file, because unittest passes when it finds nothing to run.
func (p project) unittestCommand(python string) string {
	command := ""
	for _, folder := range []string{".", "tests", "test"} {
		entries, _ := os.ReadDir(filepath.Join(string(p), folder))
		for _, e := range entries {
			if !strings.HasPrefix(e.Name(), "test") || !strings.HasSuffix(e.Name(), ".py") {
				continue
			}
			found := python + " -m unittest discover -s " + folder
			if !strings.Contains(p.text(filepath.Join(folder, e.Name())), "TestCase") || (command != "" && command != found) {
				return ""
			}
			command = found
		}
	}
	return command
}

func (p project) makeCommand(kind string) string {
	var targets []string
	for line := range strings.Lines(p.text("GNUmakefile", "makefile", "Makefile")) {
		names, rest, isRule := strings.Cut(line, ":")
		if isRule && line[0] != '\t' && !strings.ContainsAny(names, "=#") && !strings.HasPrefix(strings.TrimLeft(rest, ":"), "=") {
			targets = append(targets, strings.Fields(names)...)
		}
	}
	fallback := pick(kind, "check", "all", "")
	switch {
	case slices.Contains(targets, kind):
		return "make " + kind
	case slices.Contains(targets, fallback) && !p.has("go.mod", "package.json", "Cargo.toml", "pyproject.toml"):
		return "make " + fallback
	}
	return ""
}
