package check

import (
	"slices"
	"strings"
)

// kind is what a line of output is for.
type kind uint8

const (
	plain kind = iota
	// pass reports a test that did not fail, and so ends the failure before it. progress does not.
	pass
	progress
	warning
	// title names a failing test, and message says what went wrong, in a test or outside one.
	title
	message
	// hint has a weak sign.
	hint
	// place has a file and line in the project, and dependency is a stack frame outside it.
	place
	dependency
	// culprit is the line that an extract of the source points at.
	culprit
	kinds
)

const lintError = "  error  "

// skimSigns are what a flood of output is searched for.
var skimSigns = []string{
	"FAIL", "not ok ", "panic:", "panicked at", "Traceback (",
	"Error:", "error:", "error[", "error TS", "✗", "✕", "✖", "● ",
}

// weakSigns may mean a failure, or only a program's own logging.
var weakSigns = []string{"fail", "error", "fatal", "exception", "assert", "expected", "undefined", "cannot "}

// classify tells a line's kind. Passes come first, because a test's name may speak of errors.
func classify(raw, root string) kind {
	text := strings.TrimSpace(raw)
	switch {
	case isPass(text):
		return pass
	case isProgress(text):
		return progress
	case isTitle(text):
		return title
	case startsAny(text, "warning", "[WARN") || containsAny(text, ": warning", "  warning  "):
		return warning
	case isMessage(text):
		return message
	case strings.HasPrefix(text, "> "):
		return culprit
	}
	end := placeEnd(text)
	switch {
	case end == 0 && !startsAny(text, "at ") && !strings.Contains(text, "node:"):
		return plain
	case inDependency(strings.Replace(text, root, "/", 1)):
		return dependency
	case end == 0:
		return plain
	case strings.HasPrefix(afterNumber(text[end:], ":"), ": ") && !containsAny(raw[:end], " ", "\t"):
		return message // a compiler's file:line:column:
	}
	return place
}

func isPass(text string) bool {
	return text == "PASS" || hasShape(text, "ok 9") ||
		startsAny(text, "ok  \t", "?   \t", "PASS ", "PASS: ", "PASSED ", "--- PASS", "--- SKIP",
			"✓", "✔", "√ ", "○ ", "↓ ", "(pass) ", "[       OK ]") ||
		strings.HasSuffix(text, "... ok") || containsAny(text, " ... ignored", " ... skipped") ||
		containsAny(text, "::", " > ") && containsAny(text, " PASSED", " SKIPPED", " XFAIL", " XPASS")
}

func isProgress(text string) bool {
	return startsAny(text, "=== RUN ", "# Subtest: ", "duration_ms: ", "type: 'test'", "[ RUN  ", "▶ ",
		"Compiling ", "Downloading ", "Downloaded ", "go: downloading ") ||
		text == "---" || text == "..." ||
		(startsAny(text, "[INFO]") || strings.HasSuffix(text, "%]")) && !containsAny(text, " FAIL", " ERROR ")
}

func isTitle(text string) bool {
	return startsAny(text, "FAIL", "not ok ", "✗", "✕", "✖", "× ", "● ", "(fail) ", "ERROR: test") ||
		containsAny(text, " FAIL", "[FAIL", "... ERROR", "<<< ERROR") && !startsAny(text, "E  ", "> ") ||
		strings.HasPrefix(afterNumber(text, ""), ") ") || // mocha, RSpec
		startsAny(text, "__", "---- ") && strings.Contains(text, " ") && // pytest, cargo
			(strings.HasSuffix(text, "__") || strings.HasSuffix(text, " stdout ----"))
}

func isMessage(text string) bool {
	return startsAny(text, "E  ", "ERROR", "[ERROR]", "panic:", "Traceback (", "Caused by: ") ||
		strings.Contains(text, "rror") &&
			containsAny(text, "Error: ", "Error:\t", "Error [", "error:", "error[", "error TS", lintError) ||
		containsAny(text, "panicked at", "Exception: ")
}

// isTotal recognises a runner's count of results, which need not come last.
func isTotal(text string) bool {
	for _, word := range [...]string{" failed", " failing", " pass"} {
		if i := strings.Index(text, word); i > 0 && isDigit(text[i-1]) {
			return true
		}
	}
	return strings.Contains(text, "Tests run: ") || startsAny(text, "# pass ", "# fail ", "ℹ pass ", "ℹ fail ")
}

// placeEnd returns the end of the first "name.ext:12" or of Python's `"name", line `, or 0.
func placeEnd(text string) int {
	if i := strings.Index(text, `", line `); i >= 0 {
		return i + len(`", line `)
	}
	for i := 1; i+1 < len(text); i++ {
		if text[i] != ':' || !isDigit(text[i+1]) {
			continue
		}
		start := i
		for start > 0 && isWordByte(text[start-1]) && !isDigit(text[start-1]) {
			start--
		}
		if 0 < start && start < i && text[start-1] == '.' {
			return i + 1 + span(text[i+1:], isDigit)
		}
	}
	return 0
}

func inDependency(text string) bool {
	return containsAny(text, "node_modules/", `node_modules\`, "node:internal", "(node:", "(<anonymous>)",
		"site-packages", "/lib/python", "<frozen ", "/rustc/", "/.cargo/registry/", "/gems/",
		"/pkg/mod/", "/go/src/", "/src/runtime/", "/src/testing/") ||
		startsAny(text, "at java.", "at jdk.", "at sun.", "at org.junit.", "at org.apache.maven.",
			"at org.gradle.", "at org.springframework.")
}

// markFrame extends the kind of line i, a file in a dependency, to the rest of its stack frame.
// Python prints the source below the file.
func markFrame(lines []line, i int) {
	indent := func(i int) int { return span(lines[i].text, func(c byte) bool { return c == ' ' }) }
	if followsFunction(lines, i) {
		lines[i-1].kind = dependency
	}
	if containsAny(lines[i].text, `", line `, ": in ") {
		for j := i + 1; j < len(lines) && indent(j) > indent(i); j++ {
			lines[j].kind = dependency
		}
	}
}

// followsFunction reports whether line i is the file of a Go or Rust stack frame, whose function is above it.
func followsFunction(lines []line, i int) bool {
	text := lines[i].text
	return i > 0 && lines[i-1].kind == plain &&
		(startsAny(text, "\t") && strings.Contains(text, ".go:") || containsAny(text, " at /rustc/", " at ./"))
}

// afterNumber returns what follows prefix and a number at the start of text, or "".
func afterNumber(text, prefix string) string {
	text, found := strings.CutPrefix(text, prefix)
	if digits := span(text, isDigit); found && digits > 0 {
		return text[digits:]
	}
	return ""
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

func startsAny(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}
