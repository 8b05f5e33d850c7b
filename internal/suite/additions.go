package suite

import (
	"slices"
	"strings"

	"ralph-loop/internal/project"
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
	return slices.DeleteFunc(significantLines(text), isImport)
}

func isImport(squeezed string) bool {
	return startsWithAny(squeezed, "import from*import package use*; const*=require(")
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

// onlyGains reports a test that is new, or has all its old lines: in place, or where its code has gone.
func (p *claimFiles) onlyGains(name string) bool {
	old, now := p.oldText(name), p.nowText(name)
	if project.Language(name) == "rs" && !project.IsTest(name) {
		old, now = inlineTests(old), inlineTests(now)
	}
	return p.isNew(name) || !isData(name) && (onlyAdds(old, now) || p.movedWithItsCode(name, old))
}

// movedWithItsCode reports tests that are whole in other files, and whose code may have gone there too.
func (p *claimFiles) movedWithItsCode(name, tests string) bool {
	var elsewhere []string
	codeMoved := false
	for other, kind := range p.changed {
		if other == name || project.Language(other) != project.Language(name) || isData(other) {
			continue
		}
		if !project.IsTest(other) {
			codeMoved = codeMoved || kind == deleted || kind == added && project.Language(name) == "rs"
		}
		if project.IsTest(other) || project.Language(other) == "rs" {
			elsewhere = append(elsewhere, testLines(p.nowText(other))...)
		}
	}
	return codeMoved && len(minus(testLines(tests), elsewhere)) == 0
}
