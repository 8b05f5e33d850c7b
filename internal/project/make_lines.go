package project

import (
	"slices"
	"strings"

	"ralph-loop/internal/shell"
	"ralph-loop/internal/text"
)

// LineKind says what a line of a makefile is.
type LineKind int

// A comment is blank.
const (
	Blank LineKind = iota
	Assignment
	Rule
	Recipe
	Directive
)

// MakeLine is a line of a makefile, with those that continue it.
type MakeLine struct {
	Kind LineKind
	Text string
	// Names are the variable, or the targets. Value is the variable's, the prerequisites, or the command.
	Names []string
	Value string
}

// RecipePrefixes may stand before a command, and are not for the shell.
const RecipePrefixes = "@-+ \t"

// isGlobal reports a line that may bear on any goal.
func (l MakeLine) isGlobal() bool {
	switch l.Kind {
	case Assignment:
		return shell.Among(l.Names[0], makesOwn) || strings.HasPrefix(l.Text, "export")
	case Rule, Recipe:
		// Special targets and suffix rules, and pattern rules, whose targets we may fail to work out.
		name := l.Names[0]
		return name != ".PHONY" && name[0] == '.' && (name == strings.ToUpper(name) || strings.HasSuffix(name, ".o")) ||
			name == "%.o"
	}
	return l.Kind == Directive
}

// logicalLine keeps a line that ends in a backslash together with the next.
var logicalLine = text.Pattern(`(?:\\\r*\n|.)+\n?|\n`)

// parseMake splits a makefile into lines, whose texts together are all of it.
func parseMake(text string) (lines []MakeLine) {
	var targets, defining []string
	for _, raw := range logicalLine().FindAllString(text, -1) {
		code := strings.TrimSpace(strings.NewReplacer("\\\n", " ", "\\\r\n", " ").Replace(raw))
		words := strings.Fields(code)
		line := MakeLine{Text: raw, Value: code}
		switch {
		case code == "" || code[0] == '#':
		case defining != nil || words[0] == "define" && len(words) > 1:
			if defining == nil {
				defining, line.Value = words[1:2], ""
			}
			line.Kind, line.Names, line.Value = Assignment, defining, line.Value+"\n"
			if code == "endef" {
				defining, line.Value = nil, ""
			}
		case raw[0] == '\t' && targets != nil:
			line.Kind, line.Names = Recipe, targets
		default:
			line.Kind, line.Names, line.Value = parseStatement(code)
		}
		if line.Kind != Rule {
			lines = append(lines, line)
			continue
		}
		prerequisites, command, inline := strings.Cut(line.Value, ";")
		targets, line.Value = line.Names, prerequisites
		if lines = append(lines, line); inline {
			lines = append(lines, MakeLine{Kind: Recipe, Names: targets, Value: command})
		}
	}
	return lines
}

func parseStatement(code string) (kind LineKind, names []string, value string) {
	at := max(0, indexOutsideBrackets(code, ":="))
	names, value = strings.Fields(strings.TrimRight(code[:at], "+?!")), strings.TrimLeft(code[at:], ":")
	if len(names) == 0 {
		return Directive, nil, code
	}
	if value, isAssignment := strings.CutPrefix(value, "="); isAssignment {
		return Assignment, slices.Clip(names[len(names)-1:]), strings.TrimSpace(value)
	}
	return Rule, names, value
}

// indexOutsideBrackets is strings.IndexAny for what is in no reference to a variable.
func indexOutsideBrackets(code, wanted string) int {
	depth := 0
	for i, r := range code {
		switch {
		case depth == 0 && strings.ContainsRune(wanted, r):
			return i
		case r == '(' || r == '{':
			depth++
		case r == ')' || r == '}':
			depth--
		}
	}
	return -1
}
