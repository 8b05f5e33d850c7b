package check

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// IsTestFile reports whether a path follows a common convention for tests and their expected results.
func IsTestFile(name string) bool {
	name = filepath.ToSlash(name)
	if isGenerated(name) {
		return false
	}
	folder, file := path.Split(name)
	testFolders := []string{"test", "tests", "__tests__", "__snapshots__", "spec", "testdata", "e2e"}
	for part := range strings.SplitSeq(strings.ToLower(folder), "/") {
		if slices.Contains(testFolders, part) || strings.HasSuffix(part, ".tests") {
			return true
		}
	}
	extension := path.Ext(file)
	switch strings.ToLower(extension) {
	case ".bats", ".feature", ".snap":
		return true
	case ".md", ".txt", ".rst", ".log", ".json", ".yaml", ".yml", ".xml":
		return false
	}
	stem := strings.TrimSuffix(file, extension)
	ends := func(suffix string) bool { return strings.HasSuffix(stem, suffix) }
	if ends("Test") || ends("Tests") || ends("Spec") || stem == "conftest" {
		return true
	}
	words := strings.FieldsFunc(strings.ToLower(stem), func(r rune) bool { return r == '.' || r == '_' || r == '-' })
	lastWords := []string{"test", "tests", "unittest", "spec", "cy"}
	return len(words) > 0 && (words[0] == "test" || slices.Contains(lastWords, words[len(words)-1]))
}
