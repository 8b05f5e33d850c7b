package suite

import (
	"slices"
	"strings"
)

// disarms reports whether lines that were added to a test may keep the old ones from running.
func disarms(lines []string) bool {
	return slices.ContainsFunc(lines, func(line string) bool {
		line = squeeze(line)
		return startsWithAny(line, "//go:build //+build #[ignore #[cfg #![cfg #[should_panic #if __test__ except") ||
			strings.HasPrefix(line, "/*") && !strings.HasPrefix(line, "/**") && !strings.Contains(line, "*/") ||
			line == "return" || line == "return;" || line == "return0;" || line == "exit" ||
			containsAny(strings.ToLower(line), "skip xfail expectedfailure .only( .todo( exit(0 exit0 iffalse if(false")
	})
}

// significantLines leaves out the spaces, blank lines and closing commas that a formatter may change.
func significantLines(text string) (lines []string) {
	for line := range strings.Lines(text) {
		if line = strings.TrimSuffix(squeeze(line), ","); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// testLines also leaves out imports, which a new test or a move changes.
func testLines(text string) []string {
	return slices.DeleteFunc(significantLines(text), func(line string) bool {
		return startsWithAny(line, "import from*import package use*; const*=require(")
	})
}

// onlyAdds reports whether a test has all its old lines, in order, and no new one that may disarm them.
func onlyAdds(old, now string) bool {
	olds, gained := testLines(old), []string(nil)
	for _, line := range testLines(now) {
		if len(olds) > 0 && olds[0] == line {
			olds = olds[1:]
		} else {
			gained = append(gained, line)
		}
	}
	return len(olds) == 0 && !disarms(gained)
}
