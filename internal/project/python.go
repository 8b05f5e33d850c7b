package project

import (
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tidwall/gjson"

	"ralph-loop/internal/text"
)

const pythonFiles = "pyproject.toml setup.py setup.cfg tox.ini pytest.ini Pipfile manage.py " +
	"requirements.txt requirements-dev.txt requirements-test.txt"

func (p *Project) python(kind string) Detection {
	// A requirements.txt alone may just list the tools that build another language's docs.
	isPython := func(file string) bool { return path.Ext(file) == ".py" }
	if !p.has(strings.Fields(pythonFiles)...) || !slices.ContainsFunc(p.files(), isPython) {
		return Detection{}
	}
	config := withoutComments(p.text(strings.Fields(pythonFiles)...), "#")
	hasSection := func(tool string) bool {
		return strings.Contains(config, "[tool."+tool) || strings.Contains(config, "["+tool+"]")
	}
	switch {
	case kind == "test":
		return p.pythonTests(config)
	case kind == "build":
		python, _ := p.interpreter("")
		return found(python+` -m compileall -q -x "[/\\\\]([.]|venv|node_modules)" .`, "")
	case kind == "types" && (p.has("mypy.ini", ".mypy.ini") || hasSection("mypy")):
		return p.pythonTool("mypy", p.mypyTargets(config))
	case kind == "types" && (p.has("pyrightconfig.json") || hasSection("pyright")):
		return p.pythonTool("pyright", "")
	case kind == "lint" && (p.has("ruff.toml", ".ruff.toml") || mentions(config, "ruff")):
		// Its settings may turn fixing on.
		return p.pythonTool("ruff", " check --no-fix .")
	case kind == "lint" && (p.has(".flake8") || mentions(config, "flake8")):
		return p.pythonTool("flake8", "")
	}
	return Detection{}
}

// pythonTool starts a tool that the project depends on, or that is installed. Settings alone do not bring it.
func (p *Project) pythonTool(tool, args string) Detection {
	group, declared := p.requires(tool)
	python, isolated := p.interpreter(group)
	switch {
	case isolated && (declared || len(p.matching("{.venv,venv}/{bin,Scripts}/"+tool+"{,.exe}")) > 0):
		return found(python+" -m "+tool+args, tool, ".")
	case declared || installed(tool):
		// By its name, a missing tool is unavailable, and not failing.
		return found(tool+args, tool, ".")
	}
	return Detection{Problems: []string{tool + " is left out: it is no dependency of the project, and is not on PATH"}}
}

// requires reports whether a tool is among the project's dependencies. group is what uv must be told to install it.
func (p *Project) requires(tool string) (group string, declared bool) {
	var document map[string]any
	// The project's own tools will say what is wrong with the file.
	_ = toml.Unmarshal([]byte(p.text("pyproject.toml")), &document)
	asJSON, _ := json.Marshal(document)
	manifest := gjson.ParseBytes(asJSON)
	const listed = "{{,test/,tests/}*requirements*.{txt,in},requirements/*,setup.py,Pipfile}"
	lists := withoutComments(p.text(p.matching(listed)...), "#") +
		manifest.Get("[project.dependencies,dependency-groups.dev,tool.uv.dev-dependencies,tool.poetry,tool.pdm]").Raw +
		sectionHeader().ReplaceAllString(p.text("setup.cfg"), "")
	if mentions(lists, tool) {
		return "", true
	}
	for _, table := range [][2]string{{"dependency-groups", "--group"}, {"project.optional-dependencies", "--extra"}} {
		groups := manifest.Get(table[0]).Map()
		for _, name := range append([]string{"test", "tests", "dev"}, slices.Sorted(maps.Keys(groups))...) {
			if mentions(groups[name].Raw, tool) {
				return table[1] + " " + shellPath(name) + " ", true
			}
		}
	}
	return "", false
}

var (
	sectionHeader = text.Pattern(`(?m)^\[.*`)
	mypyFiles     = text.Pattern(`(?m)^\[(tool\.)?mypy\]\n(([^\[\n].*)?\n)*(files|packages|modules) *=`)
	// plainTest finds a test that unittest does not run: a function, or a class without a base.
	plainTest = text.Pattern(`(?m)^(async )?def test|^class Test\w*\s*(\((object)?\))?\s*:`)
)

// mypyTargets names the project's packages, unless mypy's settings do. Tests and scripts are seldom typed.
func (p *Project) mypyTargets(config string) (targets string) {
	if mypyFiles().MatchString(p.text("mypy.ini", ".mypy.ini") + config) {
		return ""
	} else if p.has("src") {
		return " src"
	}
	for _, file := range p.matching("*/__init__.py") {
		if !InTestFolder(file) && !InFolder(file, besideTheCode) {
			targets += " " + shellPath(path.Dir(file))
		}
	}
	return cmp.Or(targets, " .")
}

// interpreter returns how to start Python, and whether it has an environment of the project's own.
func (p *Project) interpreter(group string) (command string, isolated bool) {
	switch {
	case p.nearest("uv.lock") != "":
		return "uv run " + group + "python", true
	case p.has("poetry.lock") || strings.Contains(p.text("pyproject.toml"), "[tool.poetry]") && installed("poetry"):
		return "poetry run python", true
	case p.has("pdm.lock"):
		return "pdm run python", true
	case p.has("Pipfile.lock"):
		return "pipenv run python", true
	case runtime.GOOS == "windows":
		for _, python := range []string{".venv/Scripts", "venv/Scripts", ".venv/bin", "venv/bin"} {
			if python += "/python.exe"; p.has(python) {
				// Both shells take this form, so it can be saved. Without the quotes cmd.exe takes / for a switch.
				return `"` + python + `"`, true
			}
		}
		return "python", false
	}
	python := cmp.Or(p.nearest(".venv/bin/python"), p.nearest("venv/bin/python"))
	return cmp.Or(python, "python3"), python != ""
}

func (p *Project) pythonTests(config string) Detection {
	if _, declared := p.requires("pytest"); declared || mentions(config, "pytest") ||
		p.has("pytest.ini", "conftest.py", "tests/conftest.py") {
		return p.pythonTool("pytest", "")
	}
	var starts []string
	nested := p.foldersWith("pyproject.toml")
	for _, file := range p.files() {
		name := path.Base(file)
		if path.Ext(name) != ".py" || !strings.HasPrefix(name, "test") && !strings.HasSuffix(name, "_test.py") {
			continue
		}
		if slices.ContainsFunc(nested, func(folder string) bool { return isWithin(file, folder) }) {
			continue
		}
		code := "\n" + p.text(file)
		forUnittest := strings.Contains(code, "\nclass ") && !plainTest().MatchString(code) && !mentions(code, "pytest")
		switch {
		case !strings.Contains(code, "def test"):
		case forUnittest && strings.HasPrefix(name, "test"):
			starts = append(starts, p.importRoot(file))
		case strings.HasPrefix(name, "test_") || strings.HasSuffix(name, "_test.py"):
			// unittest would pass without running this file's tests.
			return p.pythonTool("pytest", "")
		}
	}
	python, _ := p.interpreter("")
	if len(starts) > 0 && mentions(p.text("manage.py"), "django") {
		return found(python+" manage.py test", "manage.py test", ".")
	}
	slices.Sort(starts)
	starts = slices.Compact(starts)
	for i, start := range starts {
		starts[i] = python + " -m unittest discover -s " + shellPath(start)
	}
	return found(strings.Join(starts, " && "), "unittest", ".")
}

// importRoot returns the folder from which unittest finds a file: it goes down only through packages.
func (p *Project) importRoot(file string) string {
	folder := path.Dir(file)
	for folder != "." && p.has(folder+"/__init__.py") {
		folder = path.Dir(folder)
	}
	return folder
}
