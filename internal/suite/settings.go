package suite

import (
	"path"
	"slices"
	"strings"

	"ralph-loop/internal/project"
	"ralph-loop/internal/shell"
)

// setting says where some tools keep their settings.
type setting struct {
	tools string
	// files are patterns for whole files, and keys for parts of package.json, pyproject.toml, setup.cfg and Cargo.toml.
	files, keys string
}

var settings = [...]setting{
	{"jest react-scripts", "jest.config.* jest.setup.* jest-setup.*", "jest"},
	{"vitest", "vitest.config.* vitest.workspace.* vitest.setup.* vite.config.*", ""},
	{"mocha", ".mocharc* mocha.opts", "mocha"},
	{"ava tap jasmine karma", "ava.config.* .taprc jasmine.json karma.conf.*", "ava tap"},
	{"playwright cypress", "playwright.config.* cypress.config.*", ""},
	{"c8 nyc", ".c8rc* .nycrc* nyc.config.*", "c8 nyc"},
	{"eslint xo standard", "eslint.config.* .eslintrc* .eslintignore eslint-suppressions.json xo.config.*",
		"eslintConfig eslintIgnore xo standard"},
	{"prettier", ".prettierrc* prettier.config.* .prettierignore", "prettier"},
	{"biome oxlint stylelint", "biome.json* .oxlintrc* .stylelintrc* .stylelintignore stylelint.config.*", "stylelint"},
	{"tsc vue-tsc tsgo jest", "tsconfig*.json jsconfig.json", ""},
	{"npm pnpm yarn bun", ".npmrc bunfig.toml", ""},
	{"pytest py.test", "pytest.ini .pytest.ini pytest.toml .pytest.toml tox.ini conftest.py pytest.py",
		"tool.pytest tool:pytest"},
	{"pytest unittest", "sitecustomize.py usercustomize.py unittest.py", ""},
	{"coverage pytest", ".coveragerc", "tool.coverage coverage:*"},
	{"ruff", "ruff.toml .ruff.toml", "tool.ruff"},
	{"mypy", "mypy.ini .mypy.ini", "tool.mypy mypy mypy-*"},
	{"pyright ty", "pyrightconfig.json ty.toml", "tool.pyright tool.ty"},
	{"flake8 pylint black isort", ".flake8 .pylintrc pylintrc .isort.cfg tox.ini",
		"flake8 isort tool.pylint tool.black tool.isort"},
	{"golangci-lint staticcheck", ".golangci.* staticcheck.conf", ""},
	{"cargo rustfmt", "clippy.toml .clippy.toml rustfmt.toml .rustfmt.toml nextest.toml tarpaulin.toml",
		"lints test package.autotests lib.test lib.doctest lib.harness profile.test workspace.lints " +
			"workspace.default-members workspace.exclude"},
	{"shellcheck markdownlint", ".shellcheckrc .markdownlint*", ""},
	{"rspec rubocop phpunit phpstan", ".rspec .rubocop*.yml phpunit.xml* phpstan*.neon*", ""},
	{"pre-commit", ".pre-commit-config.yaml", ""},
}

// taskFiles are scripts that we do not read, of which any edit counts.
var taskFiles = [...]setting{
	{"just", "justfile Justfile .justfile", ""},
	{"task", "Taskfile.yml Taskfile.yaml", ""},
	{"tox", "tox.ini tox.toml", ""},
	{"nox", "noxfile.py", ""},
	{"rake", "Rakefile", ""},
}

func matchesAny(patterns, name string) bool {
	for pattern := range strings.FieldsSeq(patterns) {
		if shell.Wildcard(pattern, name) {
			return true
		}
	}
	return false
}

func (r *reach) runs(tools string) bool {
	return slices.ContainsFunc(strings.Fields(tools), func(tool string) bool { return r.tools[tool] })
}

func (r *reach) isTaskFile(name string) bool {
	return slices.ContainsFunc(taskFiles[:], func(s setting) bool {
		return r.runs(s.tools) && matchesAny(s.files, path.Base(name))
	})
}

func (r *reach) isSetting(name string) bool {
	base := path.Base(name)
	switch {
	case strings.HasSuffix("/"+name, "/.cargo/config.toml"):
		return r.opaque || r.tools["cargo"]
	case base == "go.mod":
		// A new module takes its folder's tests out of ./...
		return r.languages["go"] && !r.existed(name) &&
			r.anyOld(func(other string) bool {
				return strings.HasPrefix(other, path.Dir(name)+"/") && project.IsTest(other)
			})
	case strings.HasPrefix(base, "vite.config."):
		// Without a part for tests, it says how to build the work.
		if !strings.Contains(r.oldText(name)+r.nowText(name), "test:") {
			return false
		}
	case shell.Among(base, "pytest.py unittest.py"):
		// It stands in for the real one only where Python starts.
		if name != base || r.existed(name) {
			return false
		}
	}
	// As in `eslint -c strict.js` or `--config ci.toml`.
	given := r.named[name] && project.HasWord(name, "config conf cfg ini rc") &&
		r.runs(linters+" pytest jest vitest mocha") && project.Language(name) != "py" &&
		!project.InFolder(name, "src lib")
	return given || slices.ContainsFunc(settings[:], func(s setting) bool {
		return (r.opaque || r.runs(s.tools)) && matchesAny(s.files, base)
	})
}

// keys returns the parts of a manifest that may be settings of the check.
func (r *reach) keys() (keys []string) {
	for _, s := range settings {
		if r.opaque || r.runs(s.tools) {
			keys = append(keys, strings.Fields(s.keys)...)
		}
	}
	return keys
}

// loosens reports whether new lines of settings may make a tool look at less, or forgive more.
func loosens(lines []string) bool {
	return slices.ContainsFunc(lines, func(line string) bool {
		line = strings.ToLower(line)
		return containsAny(line, `ignore exclude skip omit disable allow suppress deselect "off" 'off' "warn" 'warn' `+
			`:0 false runner script-shell nocheck passwithnotests testmatch testregex testpaths select include `+
			`addopts exit xfail modifyitems collect follow_imports`) || strings.Contains(line, ": 0")
	})
}

// onlyExtends reports whether a file of settings has gained lines, none of which loosens it.
func (p *claimFiles) onlyExtends(name, old, now string) bool {
	base := path.Base(name)
	if matchesAny("pytest.py unittest.py *-suppressions.json *ignore", base) {
		return false
	}
	// These tools do not run without settings, so the first ones loosen nothing.
	if !p.existed(name) && matchesAny("eslint.config.* tsconfig*.json", base) && !p.hadSibling(name) {
		return true
	}
	olds, news := significantLines(old), significantLines(now)
	gained := without(news, olds)
	// A line that is added to a list loosens if the list does.
	for i, line := range news {
		if slices.Contains(gained, line) && !strings.ContainsAny(line, "=:") {
			for ; i > 0 && !strings.ContainsAny(news[i], "=:"); i-- {
				gained = append(gained, news[i-1])
			}
		}
	}
	return len(without(olds, news)) == 0 && !loosens(gained)
}

// hadSibling reports whether the same tool had settings at the start, which a new file would override.
func (p *claimFiles) hadSibling(name string) bool {
	family, _, _ := strings.Cut(path.Base(name), ".")
	return p.anyOld(func(other string) bool { return strings.HasPrefix(path.Base(other), family+".") })
}

func (p *claimFiles) anyOld(is func(name string) bool) bool {
	for name := range p.present {
		if p.existed(name) && !project.IsInstalled(name) && is(name) {
			return true
		}
	}
	for name, kind := range p.changed {
		if kind == deleted && !project.IsInstalled(name) && is(name) {
			return true
		}
	}
	return false
}
