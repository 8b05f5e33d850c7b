// Package deny decides whether a shell line runs a command that the loop must not.
// It catches what an agent would write in good faith; it does not follow variables, aliases or script files.
package deny

import (
	"slices"
	"strings"
	"unicode"

	"ralph-loop/internal/shell"
)

// Match returns the first pattern that a command in shellLine matches.
//
// A pattern is the words that a command starts with. Flags may come anywhere, and * matches anything.
// "external" stands for the list of External, "none" for nothing, and "!PATTERN" lifts a pattern of that list.
// "!git push" lifts only a push that forces and deletes nothing.
// Text that does not parse matches if it has a pattern's words, in their order.
func Match(patterns []string, shellLine string) (pattern string, denied bool) {
	if len(patterns) == 0 {
		return "", false
	}
	var own, builtIn, lifted []rule
	for _, text := range patterns {
		text = strings.TrimSpace(text)
		switch {
		case strings.EqualFold(text, "none"):
		case strings.EqualFold(text, "external"):
			for _, external := range External() {
				builtIn = append(builtIn, rule{external, strings.Fields(external)})
			}
		case strings.HasPrefix(text, "!"):
			lifted = append(lifted, newRule(text[1:]))
		default:
			own = append(own, newRule(text))
		}
	}
	line := shell.Read(shellLine)
	for _, words := range line.Invocations {
		matches := func(r rule) bool { return r.matches(words) }
		if i := slices.IndexFunc(own, matches); i >= 0 {
			return own[i].text, true
		}
		i := slices.IndexFunc(builtIn, matches)
		if i >= 0 && !isRehearsal(words) && (!slices.ContainsFunc(lifted, matches) || isDestructivePush(words)) {
			return builtIn[i].text, true
		}
	}
	for _, text := range line.Unparsed {
		words := looseWords(text)
		mayDestroy := isDestructivePush(append([]string{"git", "push"}, words...))
		unlifted := slices.DeleteFunc(slices.Clone(builtIn), func(b rule) bool {
			isLifted := slices.ContainsFunc(lifted, func(r rule) bool { return r.matches(b.words) })
			return isLifted && (b.words[0] != "git" || !mayDestroy)
		})
		for _, r := range slices.Concat(own, unlifted) {
			if r.occursIn(words) {
				return r.text, true
			}
		}
	}
	return "", false
}

const gitOptionsWithValue = "-C -c --git-dir --work-tree --namespace --config-env"

type rule struct {
	text  string
	words []string
}

func newRule(text string) rule {
	return rule{text, shell.Words(text)}
}

func (r rule) matches(words []string) bool {
	if len(r.words) == 0 {
		return false
	}
	name := shell.Program(words[0])
	if matchProgram(r.words[0], words[0]) && matchArgs(r.words[1:], words[1:], name == "git") {
		return true
	}
	// A leading * also reaches into the arguments, unless the program only looks at them.
	onlyLooks := shell.Among(name, "echo printf grep rg cat ls head tail wc sed awk find test [")
	return strings.HasPrefix(r.words[0], "*") && !onlyLooks && matchArgs(r.words, words[1:], false)
}

// looseWords splits text at the punctuation of any shell. PowerShell and cmd.exe ignore letter case.
func looseWords(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune("\"'`&|;(){}<>,=@", r)
	})
}

// occursIn reports whether the pattern's words are among the loose words of a text, whatever stands between them.
func (r rule) occursIn(words []string) bool {
	pattern := looseWords(r.text)
	for _, want := range pattern {
		at := slices.IndexFunc(words, func(word string) bool {
			return shell.Wildcard(want, word) || matchProgram(want, word)
		})
		switch {
		case want == "*", shell.IsFlag(want) && shell.HasFlag(words, want):
		case at < 0:
			return false
		default:
			words = words[at+1:]
		}
	}
	return len(pattern) > 0
}

// matchProgram goes by the program's name, unless the pattern is a folder's programs, as in scripts/*.
func matchProgram(pattern, word string) bool {
	if strings.Contains(pattern, "/") && strings.Contains(pattern, "*") {
		return shell.Wildcard("*"+strings.TrimPrefix(pattern, "./"), word)
	}
	return shell.Wildcard(shell.Program(pattern), shell.Program(word))
}

// matchArgs matches the rest of a pattern with the start of args. inGitOptions is true before git's subcommand.
func matchArgs(pattern, args []string, inGitOptions bool) bool {
	if len(pattern) == 0 {
		return true
	}
	want, rest := pattern[0], pattern[1:]
	if shell.IsFlag(want) {
		if !shell.HasFlag(args, want) {
			return false
		}
		at := slices.IndexFunc(args, func(arg string) bool { return shell.HasFlag([]string{arg}, want) })
		return matchArgs(rest, args, inGitOptions) || matchArgs(rest, args[at+1:], false)
	}
	if want == "*" && matchArgs(rest, args, inGitOptions) {
		return true
	}
	for i, arg := range args {
		if inGitOptions && i > 0 && mayBeValue(args[i-1], arg, true) {
			continue
		}
		isText := strings.ContainsAny(arg, " \n") && !strings.Contains(want, " ") && want != "*"
		if !isText && shell.Wildcard(want, arg) && matchArgs(rest, args[i+1:], false) {
			return true
		}
		isOption := shell.IsFlag(arg) || strings.HasPrefix(arg, "+") ||
			i > 0 && mayBeValue(args[i-1], arg, inGitOptions)
		if !strings.HasPrefix(want, "*") && !isOption {
			break
		}
	}
	return false
}

// mayBeValue guesses whether word is the value of the flag before it, and not a subcommand.
func mayBeValue(flag, word string, inGitOptions bool) bool {
	if inGitOptions {
		return shell.Among(flag, gitOptionsWithValue)
	}
	return shell.IsFlag(flag) && !strings.Contains(flag, "=") && !shell.Among(word, "run help install add view")
}
