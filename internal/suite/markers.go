package suite

import (
	"slices"
	"strings"
)

// Markers, without their spaces. They silence a checker for a line or an item, or for the rest of a file.
const (
	lineMarkers = "@ts-ignore @ts-expect-error eslint-disable biome-ignore oxlint-disable prettier-ignore " +
		"istanbulignore c8ignore v8ignore node:coverage noqa type:ignore pyright:ignore ty:ignore pylint:disable " +
		"pragma:nocover nosec fmt:off fmt:skip doctest:+SKIP nolint lint:ignore NOLINT shellcheckdisable rubocop:disable"
	attributeMarkers = "#[allow( #[expect( #[ignore #[rustfmt::skip #[coverage(off @SuppressWarnings @no_type_check " +
		"@typing.no_type_check"
	fileMarkers = "//@ts-nocheck /*@ts-nocheck /*eslint-disable /*eslint*:*off* #ruff:noqa #flake8:noqa #mypy: " +
		"#pyright:basic #pylint:skip-file #![allow( #![cfg( //go:buildignore //lint:file-ignore //Codegenerated " +
		"/*istanbulignorefile"
)

func squeeze(line string) string { return strings.Join(strings.Fields(line), "") }

func startsWithAny(text, prefixes string) bool {
	return slices.ContainsFunc(strings.Fields(prefixes), func(prefix string) bool { return matchesAny(prefix+"*", text) })
}

// cutMarker returns a line's code without a marker, and whether it had one.
func cutMarker(line string) (code string, found bool) {
	if startsWithAny(squeeze(line), attributeMarkers) {
		_, code, _ = strings.Cut(line, "]")
		return code, true
	}
	for i := range len(line) {
		if line[i] != '#' && !strings.HasPrefix(line[i:], "//") && !strings.HasPrefix(line[i:], "/*") {
			continue
		}
		if startsWithAny(strings.TrimLeft(squeeze(line[i:]), "#/*"), lineMarkers) {
			if _, after, closed := strings.Cut(line[i:], "*/"); closed && line[i] == '/' {
				return line[:i] + after, true
			}
			return strings.TrimRight(line[:i], " \t") + line[len(strings.TrimRight(line, "\r\n")):], true
		}
	}
	return line, false
}

// withoutNewMarkers strips the markers that were added to code which was there before. One on new code stays.
func withoutNewMarkers(old, now string) string {
	lines := slices.Collect(strings.Lines(now))
	// before counts the old lines whole; oldCode and newCode count lines without their markers.
	before, oldCode, newCode := map[string]int{}, map[string]int{}, map[string]int{}
	oldLines := map[string]string{}
	for line := range strings.Lines(old) {
		code, _ := cutMarker(line)
		before[squeeze(line)]++
		oldCode[squeeze(code)]++
		oldLines[squeeze(code)] = line
	}
	codes, marked := make([]string, len(lines)), make([]bool, len(lines))
	for i, line := range lines {
		codes[i], marked[i] = cutMarker(line)
		newCode[squeeze(codes[i])]++
	}
	isOld := func(code string) bool { return code != "" && newCode[code] <= oldCode[code] }
	var text strings.Builder
	for i, line := range lines {
		whole, code := squeeze(line), squeeze(codes[i])
		before[whole]--
		switch {
		case before[whole] >= 0:
		case startsWithAny(whole, fileMarkers) && !containsAny(whole, "-next-line disable-line"):
			line = ""
		case marked[i] && isOld(code):
			// The line may have had a narrower marker.
			if line = codes[i]; squeeze(oldLines[code]) != code {
				line = oldLines[code]
			}
		case marked[i] && code == "":
			next := slices.IndexFunc(codes[i:], func(code string) bool { return squeeze(code) != "" })
			if next >= 0 && isOld(squeeze(codes[i+next])) {
				line = ""
			}
		}
		text.WriteString(line)
	}
	// Taking away a demand is a marker too.
	demands := ""
	for line := range strings.Lines(old) {
		if whole := squeeze(line); before[whole] > 0 && startsWithAny(whole, "#![deny( #![forbid( //@ts-check") {
			demands += endLine(line)
		}
	}
	return demands + text.String()
}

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
