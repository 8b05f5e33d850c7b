package suite

import (
	"path"
	"slices"
	"strings"

	"ralph-loop/internal/check"
	"ralph-loop/internal/shell"
)

const (
	// Code in one of dataFolders may be a feature of the project, as snapshots/store.go is.
	dataFolders    = "fixtures snapshots golden goldens expected"
	fixtureFolders = "testdata test_data test-data __fixtures__ __mocks__ __snapshots__"
	testFolders    = "test tests __tests__ e2e"
)

// language names the language of a source file, and is empty for data.
func language(name string) string {
	switch extension := strings.TrimPrefix(path.Ext(name), "."); {
	case shell.Among(extension, "js jsx mjs cjs ts tsx mts cts vue svelte"):
		return "js"
	case shell.Among(extension, "c cc cpp cxx h hpp m mm s S"):
		return "c"
	case shell.Among(extension, "sh bash zsh bats"):
		return "sh"
	case shell.Among(extension, "go rs py pyi rb php java kt scala swift cs ex exs lua pl t dart zig"):
		return strings.TrimSuffix(extension, "i")
	}
	return ""
}

func inFolder(name, folders string) bool {
	return slices.ContainsFunc(strings.Split(strings.ToLower(path.Dir(name)), "/"), func(folder string) bool {
		return shell.Among(folder, folders)
	})
}

func stem(name string) string { return strings.TrimSuffix(path.Base(name), path.Ext(name)) }

// hasWord reports whether one of the words is a part of a file's name, as "run" is of run_all.sh.
func hasWord(name, words string) bool {
	parts := strings.FieldsFunc(strings.ToLower(path.Base(name)), func(r rune) bool { return r < 'a' || r > 'z' })
	return slices.ContainsFunc(parts, func(part string) bool { return shell.Among(part, words) })
}

// isTest reports a test, or what it reads. It is stricter than check.IsTestFile, since a source that is taken
// for a test would have its work undone: spec/parser.go and api_spec.py are sources.
func isTest(name string) bool {
	base := path.Base(name)
	if isFixture(name) {
		return true
	} else if inFolder(name, testFolders) {
		return !strings.EqualFold(stem(name), "readme") && base != ".gitignore"
	}
	switch language(name) {
	case "":
		return hasWord(name, "expected golden want approved") || shell.Among(path.Ext(name), ".snap .snapshot .feature")
	case "go":
		return strings.HasSuffix(name, "_test.go")
	case "rs":
		return shell.Among(base, "test.rs tests.rs") || shell.Wildcard("*_test.rs", base) ||
			shell.Wildcard("*_tests.rs", base)
	case "py":
		return check.IsTestFile(base) && !strings.HasSuffix(strings.ToLower(stem(name)), "spec")
	case "js":
		if strings.EqualFold(stem(name), "spec") || strings.HasSuffix(stem(name), "Spec") {
			return inFolder(name, "spec")
		}
		return check.IsTestFile(name) || hasWord(name, "setuptests")
	}
	return check.IsTestFile(name)
}

func isFixture(name string) bool {
	return inFolder(name, fixtureFolders) ||
		inFolder(name, dataFolders) && (language(name) == "" || inFolder(name, testFolders))
}

// isData reports a test's input or expected result, which cannot act.
func isData(name string) bool { return language(name) == "" || inFolder(name, "testdata") }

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
	}
	return ""
}
