package shell

import "strings"

// AfterFlags skips leading flags, and the value of each one that is listed in withValue.
func AfterFlags(args []string, withValue string) []string {
	for len(args) > 0 && IsFlag(args[0]) {
		if args[0] == "--" {
			return args[1:]
		} else if Among(args[0], withValue) {
			args = args[1:]
		}
		args = skip(args, 1)
	}
	return args
}

// Program reduces a command word to the program's name: /usr/bin/git, git.exe and vercel@latest lose their extras.
func Program(word string) string {
	word = word[strings.LastIndexAny(word, `/\`)+1:]
	if at := strings.IndexByte(word, '@'); at > 0 {
		word = word[:at]
	}
	return strings.TrimSuffix(strings.TrimSuffix(word, ".exe"), ".cmd")
}

// IsFlag reports whether a word starts with a dash and is more than that.
func IsFlag(word string) bool { return len(word) > 1 && word[0] == '-' }

func skip(words []string, n int) []string { return words[min(n, len(words)):] }

// Among reports whether word is in a space-separated list.
func Among(word, list string) bool {
	for item := range strings.FieldsSeq(list) {
		if item == word {
			return true
		}
	}
	return false
}

// HasFlag finds a flag among args. Short flags may be joined or apart: -rf is also -fr and -r -f.
func HasFlag(args []string, flag string) bool {
	var letters strings.Builder
	for _, arg := range args {
		if name, _, _ := strings.Cut(arg, "="); Wildcard(flag, arg) || name == flag {
			return true
		}
		if IsFlag(arg) && arg[1] != '-' && !strings.ContainsAny(arg, " =/") {
			letters.WriteString(arg[1:])
		}
	}
	const longestCluster = len("-xdf")
	return flag[1] != '-' && len(flag) <= longestCluster && strings.Trim(flag[1:], letters.String()) == ""
}

// Wildcard matches text with a pattern in which only * is special.
func Wildcard(pattern, text string) bool {
	first, pattern, hasStar := strings.Cut(pattern, "*")
	if !hasStar {
		return first == text
	}
	text, ok := strings.CutPrefix(text, first)
	for ok {
		var part string
		part, pattern, hasStar = strings.Cut(pattern, "*")
		if !hasStar {
			return strings.HasSuffix(text, part)
		}
		_, text, ok = strings.Cut(text, part)
	}
	return false
}
