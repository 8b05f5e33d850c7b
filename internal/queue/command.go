package queue

import (
	"slices"
	"strings"
	"unicode"

	"ralph-loop/internal/jsondoc"
)

const (
	knownPrograms = " [ [[ ! awk bash bats bazel biome black bun bundle bunx cargo cat cd cmake cmp composer ctest " +
		"curl dart deno diff docker dotnet echo env eslint exit expr false find flake8 flutter gh git go gofmt " +
		"golangci-lint gradle grep head java jest jq just ls make mix mkdir mvn mypy node npm npx php phpunit " +
		"playwright pnpm poetry powershell prettier printf pwsh pylint pyright pytest python python3 rake rg rm " +
		"rspec rubocop ruby ruff sed sh shellcheck sleep swift tail task terraform test timeout touch tox true tsc " +
		"turbo uv vitest wc xcodebuild yarn zig "
	sentenceWords = " passes pass passing succeeds succeed works should must sure returns exits shows prints is are " +
		"has have the that in on to by of it with without and every each manually successfully green "
	// checkSubjects make a key such as "testCommand" a check, where "devCommand" is none.
	checkSubjects = " verify verification validate validation test check acceptance lint typecheck quality gate "
)

func among(words, word string) bool { return strings.Contains(words, " "+word+" ") }

// IsCommand reports whether text is clearly a shell command. "make test" is, and "make test passes" is not.
func IsCommand(text string) bool {
	words := strings.Fields(text)
	for len(words) > 0 && strings.Index(words[0], "=") > 0 {
		words = words[1:]
	}
	if len(words) == 0 || meansNothing(text) {
		return false
	}
	program := strings.TrimPrefix(words[0], "(")
	hasSyntax := slices.ContainsFunc(words[1:], isShellSyntax)
	switch {
	case looksLikePath(program, len(words) == 1) || among(knownPrograms, strings.TrimSuffix(program, ";")):
	case !hasSyntax || !unicode.IsLower([]rune(program + " ")[0]) || strings.HasSuffix(program, ":"):
		return false
	}
	// These take any words as arguments.
	if among(" echo printf grep rg ", program) {
		return true
	}
	return !slices.ContainsFunc(unquotedWords(words[1:]), func(word string) bool {
		return among(sentenceWords, strings.TrimRight(word, ".,"))
	})
}

// looksLikePath is true for "./check" and "bin/check", but not for the start of "input/output matches".
func looksLikePath(word string, alone bool) bool {
	folder, _, nested := strings.Cut(strings.ReplaceAll(word, `\`, "/"), "/")
	hasDot := strings.Contains(word, ".") && !strings.Contains(word, "://")
	inUsualFolder := folder == "" || among(" ~ bin script scripts tools vendor ", folder)
	return strings.HasSuffix(word, ".sh") || strings.HasPrefix(word, "$") ||
		nested && (hasDot || inUsualFolder || alone && word == strings.ToLower(word))
}

func isShellSyntax(word string) bool {
	return among(" && || | ", word) || len(word) > 1 && word[0] == '-' || strings.HasPrefix(word, "./")
}

// unquotedWords returns the words before the first quote, pipe or second command, where prose would show.
func unquotedWords(words []string) []string {
	end := slices.IndexFunc(words, func(word string) bool { return strings.ContainsAny(word, `"'|;&`) })
	if end >= 0 {
		return words[:end]
	}
	return words
}

// readsAsProse is the weaker test, for a field whose name says that it holds a command.
func readsAsProse(text string) bool {
	first, rest, _ := strings.Cut(text, " ")
	first = strings.TrimSuffix(first, ":")
	capitalised := strings.ContainsAny(text[:1], capitals) && strings.TrimFunc(first, unicode.IsLetter) == ""
	return among(" manual manually ", fold(first)) ||
		capitalised && rest != "" && !IsCommand(strings.ToLower(text[:1])+text[1:])
}

// checks are what an object's verification fields hold.
type checks struct{ commands, prose []string }

func checksOf(o object) checks {
	var found checks
	for _, f := range o.fields {
		subject, named := cutCommandSuffix(f.name)
		switch {
		case named && among(checkSubjects, subject):
			found.collect(f.value, true)
		case among(" qualitygates qualitygate qualitychecks gates verify verification validation checks ", f.name):
			found.collect(f.value, false)
		}
	}
	return found
}

func cutCommandSuffix(name string) (string, bool) {
	name = strings.TrimSuffix(name, "s")
	if subject, ok := strings.CutSuffix(name, "command"); ok {
		return subject, true
	}
	return strings.CutSuffix(name, "cmd")
}

// collect sorts a value's strings. Named means that its key calls them commands.
func (c *checks) collect(value jsondoc.Value, named bool) {
	for _, element := range value.Items() {
		c.collect(element, named)
	}
	if value.IsObject() {
		fields := newObject(value).fields
		isCommand := func(f field) bool { _, ok := cutCommandSuffix(f.name); return ok || f.name == "run" }
		// Beside a "command", the other keys describe it. Without one, each key names a check.
		described := slices.ContainsFunc(fields, isCommand)
		for _, f := range fields {
			if isCommand(f) || !described && !among(" name type description status result expected notes ", f.name) {
				c.collect(f.value, named || described)
			}
		}
	}
	switch text := scalarText(value); {
	case !value.IsString() || meansNothing(text):
	case named && !readsAsProse(text), !named && IsCommand(text):
		c.commands = append(c.commands, text)
	default:
		c.prose = append(c.prose, text)
	}
}
