package project

import (
	"path"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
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
	python, isolated := p.interpreter()
	// Outside a project's own environment, a tool is called by name: a missing one is then unavailable, not failing.
	tool := ""
	if isolated {
		tool = python + " -m "
	}
	// Compilers and linters go through every folder. A nested project's tests need its own settings.
	everywhere := slices.Concat([]string{"."}, p.foldersWith("pyproject.toml"), p.foldersWith("setup.py"))
	switch {
	case kind == "test":
		return found(p.pythonTestCommand(config, python, tool+"pytest"), ".")
	case kind == "build":
		return found(python+` -m compileall -q -x "[/\\\\]([.]|venv|node_modules)" .`, everywhere...)
	case p.has("ruff.toml", ".ruff.toml") || mentions(config, "ruff"):
		return found(tool+"ruff check .", everywhere...)
	case p.has(".flake8") || mentions(config, "flake8"):
		return found(tool+"flake8", everywhere...)
	}
	return Detection{}
}

// interpreter returns how to start Python, and whether it has an environment of the project's own.
func (p *Project) interpreter() (command string, isolated bool) {
	switch {
	case p.has("uv.lock"):
		return "uv run python", true
	case p.has("poetry.lock"):
		return "poetry run python", true
	case runtime.GOOS == "windows":
		for _, python := range []string{".venv/Scripts", "venv/Scripts", ".venv/bin", "venv/bin"} {
			if python += "/python.exe"; p.has(python) {
				// Both shells take this form, so it can be saved. Without the quotes cmd.exe takes / for a switch.
				return `"` + python + `"`, true
			}
		}
		return "python", false
	case p.has(".venv/bin/python"):
		return ".venv/bin/python", true
	case p.has("venv/bin/python"):
		return "venv/bin/python", true
	}
	return "python3", false
}

func (p *Project) pythonTestCommand(config, python, pytest string) string {
	if p.has("pytest.ini", "conftest.py", "tests/conftest.py") || mentions(config, "pytest") {
		return pytest
	}
	var starts []string
	for _, file := range p.files() {
		name := path.Base(file)
		if path.Ext(name) != ".py" || !strings.HasPrefix(name, "test") && !strings.HasSuffix(name, "_test.py") {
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
			return pytest
		}
	}
	if len(starts) > 0 && mentions(p.text("manage.py"), "django") {
		return python + " manage.py test"
	}
	slices.Sort(starts)
	starts = slices.Compact(starts)
	for i, start := range starts {
		starts[i] = python + " -m unittest discover -s " + shellPath(start)
	}
	return strings.Join(starts, " && ")
}

// plainTest finds a test that unittest does not run: a function, or a class without a base.
var plainTest = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^(async )?def test|^class Test\w*\s*(\((object)?\))?\s*:`)
})

// importRoot returns the folder from which unittest finds a file: it goes down only through packages.
func (p *Project) importRoot(file string) string {
	folder := path.Dir(file)
	for folder != "." && p.has(folder+"/__init__.py") {
		folder = path.Dir(folder)
	}
	return folder
}
