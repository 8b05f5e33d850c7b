package secret

import (
	"slices"
	"strings"

	"ralph-loop/internal/shell"
	"ralph-loop/internal/text"
)

// shortest is the length of the shortest secret. Hiding "true" or "8080" would only garble the text.
const shortest = 8

// values maps each to whether it was given as a secret. The others merely stand in an ignored env file.
type values map[string]bool

var (
	// A variable such as SSH_KEY may only say where the secret is.
	filePath = text.Pattern(`^(~|\.\.?|[A-Za-z]:)?[/\\].*([/\\]\.|\.\w+$)|^/(tmp|run|var|etc|home|Users)/`)
	// A word such as "production" or "localhost" is a setting.
	plainWord = text.Pattern(`^[a-z]{1,11}$`)
	// label is a name before its value, anywhere in a word: -Dsonar.token=…, X-Api-Key: … or ?api_key=….
	label = text.Pattern(`([\w.-]+)(?:=|: *)`)
)

func (v values) add(value string, secret bool) {
	// A message has a value of several lines on one, or only a part of it.
	forms := append(strings.Split(text.WithLF(value), "\n"), value, strings.Join(strings.Fields(value), " "))
	for _, form := range forms {
		if len(form) >= shortest && !strings.HasPrefix(form, "$") && !strings.HasPrefix(form, "-----") {
			v[form] = v[form] || secret
		}
	}
}

// addVariable takes a value if its name says that it is secret, and in any case the password of an address.
func (v values) addVariable(name, value string) {
	if IsVariable(name) && !filePath().MatchString(value) {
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
