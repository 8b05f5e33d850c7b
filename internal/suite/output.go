package suite

import (
	"path"
	"slices"
	"strings"

	"ralph-loop/internal/project"
)

func anyLine(output string, is func(line string) bool) bool {
	return slices.ContainsFunc(strings.Split(output, "\n"), func(line string) bool {
		return is(strings.TrimSpace(line))
	})
}

func mentions(text string, phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}

// showsFailingTest reports a test that ran and failed.
func showsFailingTest(output string) bool {
	// Node's runners count a file that does not load as a failed test.
	loaded := !mentions(output, "Cannot find module", "Cannot find package", "ModuleNotFoundError", "Failed to import")
	return anyLine(output, func(line string) bool {
		if mentions(strings.ToLower(line), "coverage", "threshold", " problem") && !mentions(line, "--- FAIL", "::") {
			return false
		}
		return mentions(line, "--- FAIL", "AssertionError", "Assertion `", "Assertion failed", "panicked at", "panic: ",
			"... FAILED", "ERROR at setup") ||
			matchesAny("FAILED*::* FAIL:* Tests:*failed*", line) ||
			strings.HasPrefix(line, "Tests ") && strings.Contains(line, " failed") ||
			loaded && (startsWithAny(line, "✖ ✕ ✗ FAILED") || strings.HasPrefix(line, "not ok ") ||
				strings.HasSuffix(line, " failing") || strings.HasPrefix(line, "FAIL ") && !isBroken(output))
	})
}

// lacksName reports a test that asks for something which the code does not have.
func lacksName(output string) bool {
	return mentions(output, ": undefined: ", "cannot import name", "does not provide an export named")
}

// isBroken reports that the tests could not be built or loaded.
func isBroken(output string) bool {
	return mentions(output, "[build failed]", "[setup failed]", "could not compile", "error TS", "SyntaxError",
		"ImportError", "ModuleNotFoundError", "ERROR collecting", "failed to run", "Cannot find module",
		"Failed Suites", "undefined reference", ": error:")
}

func missesThreshold(output string) bool {
	return anyLine(strings.ToLower(output), func(line string) bool {
		return mentions(line, "threshold", "fail-under", "fail_under") ||
			strings.Contains(line, "cover") && mentions(line, "below", "less than", "required", "not me", "too low")
	})
}

// showsDuplicate reports the error of a test that is both in its old place and in its new one.
func showsDuplicate(output string) bool {
	return mentions(output, "redeclared", "defined multiple times", "multiple definition", "import file mismatch")
}

// missesFile reports whether the output says that a file, or its folder, is not there.
func missesFile(output, name string) bool {
	return anyLine(output, func(line string) bool {
		if !mentions(strings.ToLower(line), "no such file", "not found", "cannot find", "could not find", "can't open",
			"cannot open", "no module named", "does not exist", "no rule to make", "failed to load", "not importable",
			"failed to resolve", "could not resolve", "couldn't read", "provides package", "is not in std") {
			return false
		}
		words := splitAt(line, " '\"`:,()")
		return slices.ContainsFunc(words, func(word string) bool {
			last := word[strings.LastIndexAny(word, "./")+1:]
			return project.Stem(word) == project.Stem(name) || last == project.Stem(name) ||
				last == path.Base(path.Dir(name))
		})
	})
}
