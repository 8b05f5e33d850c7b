package text

import "strings"

const name = `[A-Za-z_][\w.]*`

var variable = Pattern(
	`^(\$?\{\{ *` + name + ` *\}\}|\$\{` + name + `(:-[^}]*)?\}|\$(env:)?` + name + `|%` + name + `%)`)

// VariableAt returns the variable of a shell or a template that s starts with, or "".
func VariableAt(s string) string {
	// Every stop asks this of a hand-written state file, and is spared the pattern.
	if strings.IndexAny(s, "${%") != 0 {
		return ""
	}
	return variable().FindString(s)
}

// IsVariable reports whether s is nothing but such a variable, as a quoted heredoc leaves it.
func IsVariable(s string) bool {
	s = strings.TrimSpace(s)
	return s != "" && VariableAt(s) == s
}
