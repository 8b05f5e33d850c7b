package suite

import (
	"ralph-loop/internal/project"
	"ralph-loop/internal/shell"
)

// isData reports a test's input or expected result, which cannot act.
func isData(name string) bool {
	return project.Language(name) == "" || project.InFolder(name, "testdata")
}

// Names of scripts that judge. A program under test may have one of the weaker ones.
const (
	judgeNames       = "test tests runtests check checks verify lint ci score bench benchmark grade"
	weakerJudgeNames = "validate eval evaluate measure accept acceptance smoke gate assert coverage cover qa e2e"
)

// The programs that we know, by what they do with a project's tests.
const (
	// Readers and launchers run none of the project's code themselves.
	readers = "grep egrep fgrep rg test [ [[ diff cmp cat echo printf wc ls head tail awk sed jq yq tr cut sort uniq " +
		"tee find true false : exit return set export unset local read shift trap pwd dirname basename mkdir rm " +
		"cp mv touch chmod mktemp sleep wait kill date expr bc seq stat du which type git gh curl sha256sum " +
		"ralph-loop $RALPH_LOOP_BIN for done fi case esac } popd"
	launchers = "sudo env command time exec nice timeout xargs cross-env dotenv corepack npx bunx pnpx uvx uv poetry " +
		"pipenv pipx bundle sh bash zsh dash ksh source . eval"
	builders  = "vite webpack rollup esbuild tsup next astro babel cc gcc g++ c++ clang clang++"
	comparers = "grep egrep fgrep rg diff cmp test [ [["
	// To a linter or a compiler, a test is a source like any other.
	linters = "eslint tsc vue-tsc tsgo prettier biome oxlint xo standard stylelint ruff mypy pyright flake8 pylint " +
		"black isort ty gofmt gofumpt goimports golangci-lint staticcheck rustfmt shellcheck rubocop markdownlint"
)

// runnerLanguage is the language whose tests a program runs, if it is a test runner that we know.
func runnerLanguage(program string) string {
	switch {
	case shell.Among(program, "jest vitest mocha ava tap tape jasmine playwright cypress"):
		return "js"
	case shell.Among(program, "pytest py.test unittest nose2"):
		return "py"
	case shell.Among(program, "go gotestsum ginkgo"):
		return "go"
	case program == "cargo":
		return "rs"
	case program == "rspec":
		return "rb"
	case program == "phpunit":
		return "php"
	}
	return ""
}
