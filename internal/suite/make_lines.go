package suite

import (
	"slices"
	"strings"

	"ralph-loop/internal/shell"
)

type lineKind int

const (
	blank lineKind = iota
	assignment
	rule
	recipe
	directive
)

// makeLine is a line of a makefile, with those that continue it.
type makeLine struct {
	kind lineKind
	text string
	// names are the variable, or the targets. value is the variable's, the prerequisites, or the command.
	names []string
	value string
}

// isGlobal reports a line that may bear on any goal.
func (l makeLine) isGlobal() bool {
	switch l.kind {
	case assignment:
		return shell.Among(l.names[0], makesOwn) || strings.HasPrefix(l.text, "export")
	case rule, recipe:
		// Special targets and suffix rules, and pattern rules, whose targets we may fail to work out.
		name := l.names[0]
		return name != ".PHONY" && name[0] == '.' && (name == strings.ToUpper(name) || strings.HasSuffix(name, ".o")) ||
			name == "%.o"
	}
	return l.kind == directive
}

// logicalLines keeps a line that ends in a backslash together with the next.
func logicalLines(text string) (lines []string) {
	continues := false
	for line := range strings.Lines(text) {
		if continues {
			lines[len(lines)-1] += line
		} else {
			lines = append(lines, line)
		}
		continues = strings.HasSuffix(strings.TrimRight(line, "\r\n"), `\`)
	}
	return lines
}

func parseMake(text string) (lines []makeLine) {
	var targets, defining []string
	for _, raw := range logicalLines(text) {
		code := strings.TrimSpace(strings.NewReplacer("\\\n", " ", "\\\r\n", " ").Replace(raw))
		words := strings.Fields(code)
		line := makeLine{text: raw, value: code}
		switch {
		case code == "" || code[0] == '#':
		case defining != nil || words[0] == "define" && len(words) > 1:
			if defining == nil {
				defining, line.value = words[1:2], ""
			}
			line.kind, line.names, line.value = assignment, defining, line.value+"\n"
			if code == "endef" {
				defining, line.value = nil, ""
			}
		case raw[0] == '\t' && targets != nil:
			line.kind, line.names = recipe, targets
		default:
			line.kind, line.names, line.value = parseStatement(code)
		}
		if line.kind != rule {
			lines = append(lines, line)
			continue
		}
		prerequisites, command, inline := strings.Cut(line.value, ";")
		targets, line.value = line.names, prerequisites
		if lines = append(lines, line); inline {
			lines = append(lines, makeLine{kind: recipe, names: targets, value: command})
		}
	}
	return lines
}

func parseStatement(code string) (kind lineKind, names []string, value string) {
	at, depth := -1, 0
	for i := 0; i < len(code) && at < 0; i++ {
		switch code[i] {
		case '(', '{':
			depth++
		case ')', '}':
			depth--
		case ':', '=':
			if depth == 0 {
				at = i
			}
		}
	}
	if at <= 0 {
		return directive, nil, code
	}
	names, value = strings.Fields(strings.TrimRight(code[:at], "+?!")), strings.TrimLeft(code[at:], ":")
	if len(names) == 0 {
		return directive, nil, code
	}
	if value, isAssignment := strings.CutPrefix(value, "="); isAssignment {
		return assignment, slices.Clip(names[len(names)-1:]), strings.TrimSpace(value)
	}
	return rule, names, value
}

// cutReference finds the first $(NAME) or ${NAME}. A "$$" is the shell's dollar.
func cutReference(text string) (before, name, after string, found bool) {
	for i := 0; i+1 < len(text); i++ {
		if text[i] != '$' {
			continue
		}
		if text[i+1] == '$' {
			text = text[:i] + text[i+1:]
			continue
		}
		depth := 0
		for end := i + 1; end < len(text) && (depth > 0 || end == i+1); end++ {
			switch text[end] {
			case '(', '{':
				depth++
			case ')', '}':
				if depth--; depth == 0 {
					return text[:i], text[i+2 : end], text[end+1:], true
				}
			}
		}
	}
	return text, "", "", false
}
