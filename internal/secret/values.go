package secret

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"ralph-loop/internal/shell"
	"ralph-loop/internal/text"
)

// A value of fewer than shortest bytes is no secret. One of fewer than long may be a part of any text, so it must be
// named as a secret, have more than letters, and stand by itself. Hiding "true" or "pass" would only garble the text.
const shortest, long = 4, 8

func mayBeSecret(value string) bool {
	isNoLetter := func(r rune) bool { return !unicode.IsLetter(r) }
	return len(value) >= long ||
		len(value) >= shortest && utf8.ValidString(value) && strings.ContainsFunc(value, isNoLetter)
}

// values maps each to whether it was given as a secret. The others merely stand in an ignored env file.
type values map[string]bool

var (
	// A variable such as SSH_KEY may only say where the secret is.
	filePath = text.Pattern(`^(~|\.\.?|[A-Za-z]:)?[/\\].*([/\\]\.|\.\w+$)|^/(tmp|run|var|etc|home|Users)/`)
	// A word such as "production" or "localhost" is a setting.
	plainWord = text.Pattern(`^[a-z]{1,11}$`)
	// shortName leaves out MAX_TOKENS and TOKEN_TYPE, whose short values are settings.
	shortName = text.Pattern(`(?i)(secret|token|pass(word|wd|phrase)?|_pwd|key)$`)
	// label is a name before its value, anywhere in a word: -Dsonar.token=…, X-Api-Key: … or ?api_key=….
	label = text.Pattern(`([\w.-]+)(?:=|: *)`)
)

func (v values) add(value string, secret bool) {
	// A message has a value of several lines on one, or only a part of it.
	forms := append(strings.Split(text.WithLF(value), "\n"), value, strings.Join(strings.Fields(value), " "))
	for _, form := range forms {
		fits := len(form) >= long || secret && form == value && mayBeSecret(form)
		if fits && !strings.HasPrefix(form, "$") && !strings.HasPrefix(form, "-----") {
			v[form] = v[form] || secret
		}
	}
}

// addVariable takes a value if its name says that it is secret, and in any case the password of an address.
func (v values) addVariable(name, value string) {
	if IsVariable(name) && !filePath().MatchString(value) && (len(value) >= long || shortName().MatchString(name)) {
		v.add(value, true)
	}
	for _, match := range inPassing().FindAllStringSubmatch(value, -1) {
		v.add(captured(match), true)
	}
}

func (v values) addEnvironment(entries []string) {
	for _, entry := range entries {
		name, value, _ := strings.Cut(entry, "=")
		v.addVariable(name, value)
	}
}

func (v values) addCommand(command string) {
	line := shell.Read(command)
	for _, variable := range line.Assignments {
		v.addVariable(variable.Name, variable.Value)
	}
	for _, words := range line.Invocations {
		isMySQL := slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(word, "mysql") })
		for i, word := range words[1:] {
			if option := words[i]; option == "-u" || option == "--user" {
				_, password, _ := strings.Cut(word, ":")
				v.add(password, true)
			} else if strings.HasPrefix(option, "-") && !strings.HasPrefix(word, "-") {
				v.addVariable(option, word)
			}
			if password, joined := strings.CutPrefix(word, "-p"); joined && isMySQL {
				v.add(password, true)
			}
			for _, at := range label().FindAllStringSubmatchIndex(word, -1) {
				value, _, _ := strings.Cut(word[at[1]:], "&")
				v.addVariable(word[at[2]:at[3]], value)
			}
		}
	}
}
