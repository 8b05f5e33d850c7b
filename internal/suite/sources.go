package suite

import (
	"path"
	"slices"
	"strings"

	"ralph-loop/internal/project"
	"ralph-loop/internal/shell"
)

// A script or makefile that names the project's sources must be told of a new one, and that is no edit of the check.

// lister carries such changes over into an old script.
type lister struct {
	*claimFiles
	// withTests lets new tests be listed too.
	withTests bool
}

// script returns old shell text, with the changes that only list sources.
func (l lister) script(old, now string) string {
	parse := func(text string) (lines []project.MakeLine) {
		for _, line := range project.LogicalLines(text) {
			lines = append(lines, project.MakeLine{Kind: project.Recipe, Text: line})
		}
		return lines
	}
	return l.merge(parse(old), parse(now))
}

// makefile is script for a makefile. Its new rules stay too, since only what is old or listed can lead to them.
func (l lister) makefile(old, now string) string {
	olds, news := project.ParseMake(old), project.ParseMake(now)
	merged := l.merge(olds, news)
	for _, line := range news {
		isNew := func(name string) bool {
			return !slices.ContainsFunc(olds, func(o project.MakeLine) bool { return slices.Contains(o.Names, name) })
		}
		if (line.Kind == project.Rule || line.Kind == project.Recipe) && (!line.IsGlobal() || line.Names[0] == "%.o") &&
			!slices.ContainsFunc(line.Names, func(name string) bool { return !isNew(name) }) {
			merged = endLine(merged) + line.Text
		}
	}
	return merged
}

func endLine(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n"
}

func (l lister) merge(olds, news []project.MakeLine) string {
	// The first is for what comes before the first old line.
	merged := make([]string, len(olds)+1)
	for i, line := range olds {
		merged[i+1] = line.Text
	}
	at, stays := 0, map[string]bool{}
	for _, line := range news {
		stays[line.Text] = true
	}
	for _, line := range news {
		if strings.TrimSpace(line.Text) == "" {
			continue
		}
		i := slices.IndexFunc(olds[at:], func(old project.MakeLine) bool { return old.Text == line.Text })
		if i < 0 {
			i = slices.IndexFunc(olds[at:], func(old project.MakeLine) bool {
				return !stays[old.Text] && old.Kind == line.Kind && l.onlyLists(old.Text, line.Text, line.Kind)
			})
		}
		switch {
		case i >= 0:
			at += i + 1
			merged[at] = line.Text
		case line.Kind == project.Assignment &&
			l.onlyLists(line.Names[0], line.Names[0]+" "+line.Value, project.Assignment) &&
			!shell.Among(line.Names[0], "SHELL MAKEFLAGS") && line.Value != "" && l.extends(olds, line),
			line.Kind == project.Recipe && l.compilesNewSource(line.Text):
			merged[at] = endLine(merged[at]) + line.Text
		}
	}
	merged = slices.DeleteFunc(merged, func(part string) bool { return part == "" })
	for i := range len(merged) - 1 {
		merged[i] = endLine(merged[i])
	}
	return strings.Join(merged, "")
}

// extends reports whether a new assignment leaves the old value in place.
func (lister) extends(olds []project.MakeLine, line project.MakeLine) bool {
	return strings.Contains(line.Text, "+=") ||
		!slices.ContainsFunc(olds, func(old project.MakeLine) bool { return slices.Equal(old.Names, line.Names) })
}

func splitWords(line string) []string { return splitAt(line, " \t\r\n\\\"'=") }

func splitAt(text, separators string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(separators, r) })
}

func (l lister) compilesNewSource(line string) bool {
	words := splitWords(line)
	return slices.ContainsFunc(words, l.isNewSource) &&
		shell.Among(strings.TrimPrefix(words[0], "@"), "cc gcc g++ c++ clang clang++ $(CC) $(CXX)")
}

// onlyLists reports whether two lines differ only by sources and libraries that came, and sources that went.
func (l lister) onlyLists(old, now string, kind project.LineKind) bool {
	olds, news := splitWords(old), splitWords(now)
	came, went := without(news, olds), without(olds, news)
	rest := slices.DeleteFunc(news, func(word string) bool { return slices.Contains(came, word) })
	kept := slices.DeleteFunc(olds, func(word string) bool { return slices.Contains(went, word) })
	if len(rest) == 0 || !slices.Equal(rest, kept) || containsAny(strings.ToLower(old), "ignore exclude skip omit") {
		return false
	}
	for _, word := range went {
		if !l.wasChanged(word, deleted, false) {
			return false
		}
	}
	return !slices.ContainsFunc(came, func(word string) bool {
		if len(word) > 2 && startsWithAny(word, "-l -L -I -std -pthread") {
			return kind != project.Assignment && !containsAny(old, "cc ++ clang CC CXX")
		}
		// In a command, another script may take the place of the one that ran: `sh ok.sh test.sh`.
		compiled := project.Language(word) == "c" || shell.Among(path.Ext(word), ".o .go .rs .java")
		return !l.isNewSource(word) || kind == project.Recipe && !compiled && len(went) == 0 && !project.IsTest(word)
	})
}

func (l lister) isNewSource(word string) bool { return l.wasChanged(word, added, l.withTests) }

// wasChanged reports whether a word names a source with that kind of change, or what is built from it.
func (l lister) wasChanged(word, kind string, tests bool) bool {
	for name, change := range l.changed {
		built := shell.Among(path.Ext(word), ".o .obj") || path.Ext(word) == "" && project.Language(name) == "c"
		if change == kind && (tests || !project.IsTest(name)) &&
			(project.IsTest(name) || !project.HasWord(name, judgeNames)) &&
			(path.Base(name) == path.Base(word) || built && project.Stem(name) == project.Stem(word)) {
			return true
		}
	}
	return false
}

// without returns the items that remain when each of others has taken away one of its like.
func without(items, others []string) (rest []string) {
	counts := count(others)
	for _, item := range items {
		if counts[item]--; counts[item] < 0 {
			rest = append(rest, item)
		}
	}
	return rest
}

func count(items []string) map[string]int {
	counts := make(map[string]int, len(items))
	for _, item := range items {
		counts[item]++
	}
	return counts
}
