package project

import (
	"path"
	"slices"
	"strings"

	"ralph-loop/internal/shell"
)

// Makefile is the lines of a makefile and of those that it includes.
type Makefile struct {
	lines []MakeLine
	// Files are all that were read.
	Files []string
	// values has what each variable is set to, and expanded what has been made of that so far.
	values   map[string][]string
	expanded map[string]string
}

// MakefileNames lists the files that make looks for, in its order.
func MakefileNames() []string { return []string{"GNUmakefile", "makefile", "Makefile"} }

// ReadMakefile reads the first of the files that has any text, as make does when it runs in folder.
func ReadMakefile(folder string, files []string, text func(name string) string) *Makefile {
	m := &Makefile{values: map[string][]string{"MAKE": {"make"}}, expanded: map[string]string{}}
	if i := slices.IndexFunc(files, func(name string) bool { return text(name) != "" }); i >= 0 {
		m.include(folder, files[i], text)
	}
	return m
}

func (m *Makefile) include(folder, name string, text func(string) string) {
	if slices.Contains(m.Files, name) {
		return
	}
	m.Files = append(m.Files, name)
	for _, line := range parseMake(text(name)) {
		m.lines = append(m.lines, line)
		if line.Kind == Assignment {
			m.values[line.Names[0]] = append(m.values[line.Names[0]], line.Value)
			clear(m.expanded)
		}
		word, names, _ := strings.Cut(line.Value, " ")
		if line.Kind == Directive && strings.HasSuffix(word, "include") {
			for included := range strings.FieldsSeq(m.Expand(names)) {
				m.include(folder, path.Join(folder, included), text)
			}
		}
	}
}

// Expand replaces variables with all the values that they are given. What it cannot know stands as "$".
func (m *Makefile) Expand(text string) string {
	const longest = 1 << 16
	var out strings.Builder
	for most := len(text) + longest; text != "" && out.Len() <= most; {
		width, piece := 1, text[:1]
		if strings.HasPrefix(text, "$$") {
			// This is the shell's dollar.
			width = 2
		} else if strings.HasPrefix(text, "$(") || strings.HasPrefix(text, "${") {
			if end := indexOutsideBrackets(text[2:], ")}"); end >= 0 {
				width, piece = end+3, m.valueOf(text[2:end+2])
			}
		}
		out.WriteString(piece)
		text = text[width:]
	}
	return out.String()
}

func (m *Makefile) valueOf(name string) string {
	if _, known := m.expanded[name]; !known {
		// This also ends a variable that refers to itself.
		m.expanded[name] = "$"
		if values := m.values[name]; values != nil {
			m.expanded[name] = m.Expand(strings.Join(values, " "))
		}
	}
	return m.expanded[name]
}

// makes reports whether a line is part of a rule for one of the targets.
func (m *Makefile) makes(line MakeLine, targets ...string) bool {
	if line.Kind != Rule && line.Kind != Recipe {
		return false
	}
	for name := range strings.FieldsSeq(m.Expand(strings.Join(line.Names, " "))) {
		pattern := strings.Replace(name, "%", "*", 1)
		if slices.ContainsFunc(targets, func(target string) bool { return shell.Wildcard(pattern, target) }) {
			return true
		}
	}
	return false
}

// HasAll reports whether there is a rule for each goal.
func (m *Makefile) HasAll(goals []string) bool {
	return len(m.lines) > 0 && !slices.ContainsFunc(goals, func(goal string) bool {
		return !slices.ContainsFunc(m.lines, func(line MakeLine) bool { return m.makes(line, goal) })
	})
}

// Make reads these variables without being told to.
const makesOwn = "SHELL .SHELLFLAGS MAKEFLAGS GNUMAKEFLAGS .DEFAULT_GOAL .RECIPEPREFIX MAKE PATH VPATH " +
	"CC CXX CFLAGS CXXFLAGS CPPFLAGS LDFLAGS LDLIBS"

// Reached returns the lines that decide what making the goals does.
func (m *Makefile) Reached(goals []string) []MakeLine {
	if len(goals) == 0 {
		goals = m.defaultGoal()
	}
	targets, taken := slices.Clone(goals), make([]bool, len(m.lines))
	used := map[string]bool{}
	exportsAll := slices.ContainsFunc(m.lines, func(l MakeLine) bool { return strings.TrimSpace(l.Text) == "export" })
	for more := true; more; {
		more = false
		for i, line := range m.lines {
			wanted := line.isGlobal() || line.Kind == Assignment && (used[line.Names[0]] || exportsAll)
			if taken[i] || !wanted && !m.makes(line, targets...) {
				continue
			}
			taken[i], more = true, true
			for _, word := range splitAt(line.Text, "$(){}:, \t\r\n") {
				used[word] = true
			}
			if line.Kind == Rule && !line.isGlobal() {
				targets = append(targets, strings.Fields(m.Expand(line.Value))...)
				targets = slices.Compact(slices.Sorted(slices.Values(targets)))
			}
		}
	}
	var lines []MakeLine
	for i, line := range m.lines {
		if taken[i] {
			lines = append(lines, line)
		} else if line.Kind == Rule && line.Names[0] == ".PHONY" {
			// A goal that is no longer phony is done as soon as a file has its name.
			for _, name := range strings.Fields(line.Value) {
				if slices.Contains(targets, name) {
					lines = append(lines, MakeLine{Text: name})
				}
			}
		}
	}
	return lines
}

func (m *Makefile) defaultGoal() []string {
	if goal := m.valueOf(".DEFAULT_GOAL"); goal != "$" {
		return strings.Fields(goal)
	}
	for _, line := range m.lines {
		if line.Kind == Rule && line.Names[0][0] != '.' && !strings.Contains(line.Names[0], "%") {
			return strings.Fields(m.Expand(line.Names[0]))
		}
	}
	return nil
}
