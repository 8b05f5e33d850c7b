// Package deny decides whether a shell line runs a command that the loop must not.
// It catches what an agent would write in good faith; it does not follow variables, aliases or script files.
package deny

import (
	"slices"
	"strings"
)

// Match returns the first pattern that a command in shellLine matches.
//
// A pattern is the words that a command starts with. Flags may come anywhere, and * matches anything.
// "external" stands for the list of External, "none" for nothing, and "!PATTERN" lifts a pattern of that list.
// "!git push" lifts only a push that forces and deletes nothing.
func Match(patterns []string, shellLine string) (pattern string, denied bool) {
	if len(patterns) == 0 {
		return "", false
	}
	var own, builtIn, lifted []rule
	for _, text := range patterns {
		switch text = strings.TrimSpace(text); {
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
	for _, words := range invocations(shellLine, 0) {
		matches := func(r rule) bool { return r.matches(words) }
		if i := slices.IndexFunc(own, matches); i >= 0 {
			return own[i].text, true
		}
		i := slices.IndexFunc(builtIn, matches)
		if i >= 0 && !isRehearsal(words) && (!slices.ContainsFunc(lifted, matches) || isDestructivePush(words)) {
			return builtIn[i].text, true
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
	if commands := scan(text, 0); len(commands) == 1 {
		return rule{text, commands[0].words}
	}
	return rule{text, strings.Fields(text)}
}

func (r rule) matches(words []string) bool {
	if len(r.words) == 0 {
		return false
	}
	name := program(words[0])
	if matchProgram(r.words[0], words[0]) && matchArgs(r.words[1:], words[1:], name == "git") {
		return true
	}
	// A leading * also reaches into the arguments, unless the program only looks at them.
	return strings.HasPrefix(r.words[0], "*") && !among(name, "echo printf grep rg cat ls head tail wc sed awk find test [") &&
		matchArgs(r.words, words[1:], false)
}

// matchProgram goes by the program's name, unless the pattern is a folder's programs, as in scripts/*.
func matchProgram(pattern, word string) bool {
	if strings.Contains(pattern, "/") && strings.Contains(pattern, "*") {
		return wildcard("*"+strings.TrimPrefix(pattern, "./"), word)
	}
	return wildcard(program(pattern), program(word))
}

// matchArgs matches the rest of a pattern with the start of args. inGitOptions is true before git's subcommand.
func matchArgs(pattern, args []string, inGitOptions bool) bool {
	if len(pattern) == 0 {
		return true
	}
	want, rest := pattern[0], pattern[1:]
	if isFlag(want) {
		if !hasFlag(args, want) {
			return false
		}
		at := slices.IndexFunc(args, func(arg string) bool { return hasFlag([]string{arg}, want) })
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
		if !isText && wildcard(want, arg) && matchArgs(rest, args[i+1:], false) {
			return true
		}
		if !strings.HasPrefix(want, "*") && !isFlag(arg) && !strings.HasPrefix(arg, "+") && (i == 0 || !mayBeValue(args[i-1], arg, inGitOptions)) {
			break
		}
	}
	return false
}

// mayBeValue guesses whether word is the value of the flag before it, and not a subcommand.
func mayBeValue(flag, word string, inGitOptions bool) bool {
	if inGitOptions {
		return among(flag, gitOptionsWithValue)
	}
	return isFlag(flag) && !strings.Contains(flag, "=") && !among(word, "run help install add view")
}

// hasFlag finds a flag among args. Short flags may be joined or apart: -rf is also -fr and -r -f.
func hasFlag(args []string, flag string) bool {
	var letters strings.Builder
	for _, arg := range args {
		if name, _, _ := strings.Cut(arg, "="); wildcard(flag, arg) || name == flag {
			return true
		}
		if isFlag(arg) && arg[1] != '-' && !strings.ContainsAny(arg, " =/") {
			letters.WriteString(arg[1:])
		}
	}
	const longestCluster = len("-xdf")
	return flag[1] != '-' && len(flag) <= longestCluster && strings.Trim(flag[1:], letters.String()) == ""
}

// wildcard matches text with a pattern in which only * is special.
func wildcard(pattern, text string) bool {
	first, pattern, hasStar := strings.Cut(pattern, "*")
	if !hasStar {
		return first == text
	}
	text, ok := strings.CutPrefix(text, first)
	for ok {
		var part string
		if part, pattern, hasStar = strings.Cut(pattern, "*"); !hasStar {
			return strings.HasSuffix(text, part)
		}
		_, text, ok = strings.Cut(text, part)
	}
	return false
}
