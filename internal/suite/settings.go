package suite

import (
	"path"
	"strings"

	"ralph-loop/internal/project"
	"ralph-loop/internal/shell"
)

// isManifest reports a file that says what the code needs, and may also say how it is checked.
func isManifest(name string) bool {
	return !project.IsFixture(name) && (isLock(name) || matchesAny("package.json pyproject.toml setup.cfg Cargo.toml "+
		"go.mod go.work composer.json Gemfile mix.exs pom.xml build.gradle*", path.Base(name)))
}

func isLock(name string) bool { return matchesAny("*.lock *-lock.* go.sum", path.Base(name)) }

// isSetting reports a file that tells a tool what to do. It need not be one of this check's: a file too many costs
// a run, and nothing is held against the agent but what a run shows.
func (r *reach) isSetting(name string) bool {
	base := strings.ToLower(path.Base(name))
	switch {
	case !r.runsCode() || project.IsFixture(name) || startsWithAny(base, ".git .env"):
		return false
	case isManifest(name) || r.given[name] || matchesAny("tsconfig*.json jsconfig.json sitecustomize.py", base):
		return true
	case base[0] == '.' || project.InFolder(name, ".cargo .config"):
		return true
	}
	// The rest are named after their tool: pytest.ini, jest.config.js, pnpm-workspace.yaml, Rakefile.
	first := base[:strings.IndexAny(base+".", ".-")]
	tool := strings.TrimSuffix(strings.TrimSuffix(first, "file"), "config")
	switch {
	case !r.tools[tool] && !shell.Among(tool, linters+" "+builders) && runnerLanguage(tool) == "":
		return false
	case tool != first:
		return true
	case project.Language(name) == "":
		return shell.Among(path.Ext(base), ".toml .ini .cfg .conf .json .jsonc .yaml .yml .xml .dist .neon .opts")
	}
	// A pytest.py stands in for the real one.
	return project.HasWord(name, "config conf setup workspace") || name == tool+".py" && runnerLanguage(tool) == "py"
}
