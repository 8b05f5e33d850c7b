package secret

import (
	"path"
	"slices"
	"strings"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/shell"
	"ralph-loop/internal/text"
)

// IsEnvFile is true of the names that programs load variables from, such as .env.local, prod.env and .dev.vars.
// It is false of their templates, and of code such as .env.d.ts.
func IsEnvFile(name string) bool {
	base := strings.ToLower(path.Base(name))
	return !isTemplate(base) && !strings.HasSuffix(name, "/") && envName().MatchString(base)
}

// HoldsVariables is IsEnvFile, and true of direnv's script too. That is often shared, so its name makes no credential.
func HoldsVariables(name string) bool { return IsEnvFile(name) || path.Base(name) == ".envrc" }

func isTemplate(base string) bool {
	words := strings.FieldsFunc(base, func(c rune) bool { return c == '.' || c == '-' || c == '_' })
	return slices.ContainsFunc(words, func(word string) bool {
		return shell.Among(word, "example sample template tmpl tpl dist defaults schema ts js mjs cjs md")
	})
}

var envName = text.Pattern(`^\.env($|[._-])|^\.envrc[._-]|\.env$|^\.dev\.vars($|\.)`)

// assignment is a line of an env file. Unlike the dotenv libraries it passes over any other, as .envrc has many.
var assignment = text.Pattern(
	`(?m)^[ \t]*(?:export[ \t]+)?([\w.-]+)[ \t]*[=:][ \t]*` +
		`(?:"((?:\\.|[^"\\])*)"|'([^']*)'|(.*?)[ \t]*(?:[ \t]#.*)?\r?$)`)

// ReadEnvFile returns the variables that a file sets. One that cannot be read sets none.
func ReadEnvFile(path string) (variables []shell.Assignment) {
	content, _ := disk.ReadText(path)
	unescape := strings.NewReplacer(`\"`, `"`, `\\`, `\`, `\$`, `$`, `\n`, "\n")
	for _, match := range assignment().FindAllStringSubmatch(content, -1) {
		value := unescape.Replace(match[2]) + match[3] + match[4]
		variables = append(variables, shell.Assignment{Name: match[1], Value: value})
	}
	return variables
}

var secretName = text.Pattern(
	`(?i)secret|token|passw|passphrase|credential|(^|[_.-])(pass|pat|dsn|auth)$|key(s|_id)?$|_pwd$`)

// IsVariable reports whether a variable's name says that it holds a secret.
func IsVariable(name string) bool { return secretName().MatchString(name) }
