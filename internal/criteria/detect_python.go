package criteria

import (
	"path"
	"runtime"
	"slices"
	"strings"
)

func pythonManifests() []string {
	return []string{"pyproject.toml", "setup.py", "setup.cfg", "tox.ini", "pytest.ini", "Pipfile", "manage.py",
		"requirements.txt", "requirements-dev.txt", "requirements-test.txt"}
}

func (p *project) python(kind string) detection {
	// A requirements.txt alone may just list the tools that build another language's docs.
	isPython := func(file string) bool { return path.Ext(file) == ".py" }
	if !p.has(pythonManifests()...) || !slices.ContainsFunc(p.files(), isPython) {
		return detection{}
	}
	config := withoutComments(p.text(pythonManifests()...), "#")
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
		return found(p.pythonTestCommand(config, python, tool+"pytest"), langPython, ".")
	case kind == "build":
		return found(python+` -m compileall -q -x "[/\\\\]([.]|venv|node_modules)" .`, langPython, everywhere...)
	case p.has("ruff.toml", ".ruff.toml") || mentions(config, "ruff"):
		return found(tool+"ruff check .", langPython, everywhere...)
	case p.has(".flake8") || mentions(config, "flake8"):
		return found(tool+"flake8", langPython, everywhere...)
	}
	return detection{}
}

// interpreter returns how to start Python, and whether it has an environment of the project's own.
func (p *project) interpreter() (command string, isolated bool) {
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

func (p *project) pythonTestCommand(config, python, pytest string) string {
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
		isPlain := strings.Contains(code, "\ndef test") || strings.Contains(code, "\nasync def test")
		switch {
		case !strings.Contains(code, "def test"):
		case !isPlain && !mentions(code, "pytest") && hasOnlySubclasses(code) && strings.HasPrefix(name, "test"):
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

// hasOnlySubclasses reports whether every test class in Python code has a base, as unittest needs.
func hasOnlySubclasses(code string) bool {
	for _, class := range strings.Split(code, "\nclass Test")[1:] {
		heading, _, _ := strings.Cut(class, ":")
		if _, bases, _ := strings.Cut(heading, "("); isOneOf(bases, "", ")", "object)") {
			return false
		}
	}
	return strings.Contains(code, "\nclass ")
}

// importRoot returns the folder from which unittest finds a file: it goes down only through packages.
func (p *project) importRoot(file string) string {
	folder := path.Dir(file)
	for folder != "." && p.has(folder+"/__init__.py") {
		folder = path.Dir(folder)
	}
	return folder
}
