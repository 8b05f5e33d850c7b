package suite

import (
	"slices"
	"strings"
)

// Markers, without their spaces. They silence a checker for a line or an item, or for the rest of a file.
const (
	lineMarkers = "@ts-ignore @ts-expect-error eslint-disable biome-ignore oxlint-disable prettier-ignore " +
		"istanbulignore c8ignore v8ignore node:coverage noqa type:ignore pyright:ignore ty:ignore pylint:disable " +
		"pragma:nocover nosec fmt:off fmt:skip doctest:+SKIP nolint lint:ignore NOLINT " +
		"shellcheckdisable rubocop:disable"
	attributeMarkers = "#[allow( #[expect( #[ignore #[rustfmt::skip #[coverage(off @SuppressWarnings @no_type_check " +
		"@typing.no_type_check"
	fileMarkers = "//@ts-nocheck /*@ts-nocheck /*eslint-disable /*eslint*:*off* #ruff:noqa #flake8:noqa #mypy: " +
		"#pyright:basic #pylint:skip-file #![allow( #![cfg( //go:buildignore //lint:file-ignore //Codegenerated " +
		"/*istanbulignorefile"
)

// cutMarker returns a line's code without a marker, and whether it had one.
func cutMarker(line string) (code string, found bool) {
	const minified = 2000
	if len(line) > minified || !strings.ContainsAny(line, "#/@") {
		return line, false
	}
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

// sourceLine is a line of a source, or all the lines of a marker that has several.
type sourceLine struct {
	text string
	// whole is the text without its spaces, and code without its marker too.
	whole, code string
	// bare is the text without its marker.
	bare   string
	marked bool
}

func (l sourceLine) marksFile() bool {
	return startsWithAny(l.whole, fileMarkers) && !containsAny(l.whole, "-next-line disable-line")
}

func sourceLines(source string) (lines []sourceLine) {
	pending := ""
	for text := range strings.Lines(source) {
		text, pending = pending+text, ""
		whole := squeeze(text)
		if startsWithAny(whole, "#[ #![") && strings.Count(whole, "[") > strings.Count(whole, "]") ||
			strings.HasPrefix(whole, "/*eslint") && !strings.Contains(whole, "*/") {
			pending = text
			continue
		}
		bare, marked := cutMarker(text)
		lines = append(lines, sourceLine{text, whole, squeeze(bare), bare, marked})
	}
	return append(lines, sourceLine{text: pending})
}

// withoutNewMarkers strips the markers that were added to code which was there before. One on new code stays.
// Where a marker was only changed, the old one comes back.
func withoutNewMarkers(old, now string) string {
	olds, news := sourceLines(old), sourceLines(now)
	// unmatched counts the old lines that have not turned up, and surplus how much more there is of each code.
	unmatched, surplus := map[string]int{}, map[string]int{}
	byCode, above := map[string]sourceLine{}, map[string]string{}
	for i, line := range olds {
		unmatched[line.whole]++
		surplus[line.code]--
		if byCode[line.code] = line; line.marked && line.code == "" && !line.marksFile() {
			above[nextCode(olds[i:])] = line.text
		}
	}
	for _, line := range news {
		surplus[line.code]++
	}
	isOld := func(code string) bool { return code != "" && surplus[code] <= 0 }
	var text strings.Builder
	strippedFile := false
	for i, line := range news {
		unmatched[line.whole]--
		switch {
		case unmatched[line.whole] >= 0:
		case line.marksFile():
			line.text, strippedFile = "", true
		case line.marked && isOld(line.code):
			if line.text = line.bare; byCode[line.code].marked {
				line.text = byCode[line.code].text
			}
		case line.marked && line.code == "" && isOld(nextCode(news[i:])):
			line.text = above[nextCode(news[i:])]
		}
		text.WriteString(line.text)
	}
	top := ""
	for _, line := range olds {
		// Taking away a demand is a marker too.
		demand := startsWithAny(line.whole, "#![deny( #![forbid( //@ts-check")
		if unmatched[line.whole] > 0 && (demand || strippedFile && line.marksFile()) {
			top += endLine(line.text)
		}
	}
	return top + text.String()
}

func nextCode(lines []sourceLine) string {
	if i := slices.IndexFunc(lines, func(line sourceLine) bool { return line.code != "" }); i >= 0 {
		return lines[i].code
	}
	return ""
}
