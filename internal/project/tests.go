package project

import (
	"path"
	"path/filepath"
	"strings"

	"ralph-loop/internal/shell"
)

const (
	// Code in one of dataFolders may be a feature of the project, as snapshots/store.go is.
	dataFolders    = "fixtures snapshots golden goldens expected"
	fixtureFolders = "testdata test_data test-data __fixtures__ __mocks__ __snapshots__"
	testFolders    = "test tests __tests__ e2e"
)

// Language names the language of a source file, and is empty for data.
func Language(name string) string {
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

// Stem is a file's name without its folder and extension.
func Stem(name string) string { return strings.TrimSuffix(path.Base(name), path.Ext(name)) }

// HasWord reports whether one of the words is a part of a file's name, as "run" is of run_all.sh.
func HasWord(name, words string) bool {
	parts := strings.FieldsFunc(strings.ToLower(path.Base(name)), func(r rune) bool { return r < 'a' || r > 'z' })
	return anyAmong(parts, words)
}

// IsTest reports a test, or what it reads. It is stricter than LooksLikeTest, since a source that is taken
// for a test would have its work undone: spec/parser.go and api_spec.py are sources.
func IsTest(name string) bool {
	base := path.Base(name)
	if IsFixture(name) {
		return true
	} else if InTestFolder(name) {
		return !strings.EqualFold(Stem(name), "readme") && base != ".gitignore"
	}
	switch Language(name) {
	case "":
		return HasWord(name, "expected golden want approved") || shell.Among(path.Ext(name), ".snap .snapshot .feature")
	case "go":
		return strings.HasSuffix(name, "_test.go")
	case "rs":
		return shell.Among(base, "test.rs tests.rs") || shell.Wildcard("*_test.rs", base) ||
			shell.Wildcard("*_tests.rs", base)
	case "py":
		return LooksLikeTest(base) && !strings.HasSuffix(strings.ToLower(Stem(name)), "spec")
	case "js":
		if strings.EqualFold(Stem(name), "spec") || strings.HasSuffix(Stem(name), "Spec") {
			return InFolder(name, "spec")
		}
		return LooksLikeTest(name) || HasWord(name, "setuptests")
	}
	return LooksLikeTest(name)
}

// IsFixture reports what tests read, and do not run.
func IsFixture(name string) bool {
	return InFolder(name, fixtureFolders) ||
		InFolder(name, dataFolders) && (Language(name) == "" || InTestFolder(name))
}

// InTestFolder reports a file in a folder that is named for tests.
func InTestFolder(name string) bool { return InFolder(name, testFolders) }

// LooksLikeTest reports whether a path follows a common convention for tests and their expected results.
// It is for telling people of an edit, where one too many is the cheap mistake.
func LooksLikeTest(name string) bool {
	name = filepath.ToSlash(name)
	if hasPart(name, testCaches) {
		return false
	}
	if InFolder(name, testFolders+" __snapshots__ spec testdata") ||
		strings.Contains(strings.ToLower(name), ".tests/") {
		return true
	}
	switch strings.ToLower(path.Ext(name)) {
	case ".bats", ".feature", ".snap":
		return true
	case ".md", ".txt", ".rst", ".log", ".json", ".yaml", ".yml", ".xml":
		return false
	}
	ends := func(suffix string) bool { return strings.HasSuffix(Stem(name), suffix) }
	if ends("Test") || ends("Tests") || ends("Spec") || Stem(name) == "conftest" {
		return true
	}
	words := splitAt(strings.ToLower(Stem(name)), "._-")
	return len(words) > 0 && (words[0] == "test" || shell.Among(words[len(words)-1], "test tests unittest spec cy"))
}
