package shell

import (
	"slices"
	"strings"
)

// HiddenStatus says what keeps a failure in a line from becoming the line's exit status, or is empty.
func HiddenStatus(line string) string { return hiddenStatus(line, 0) }

func hiddenStatus(line string, depth int) string {
	commands := slices.DeleteFunc(scan(line, depth), func(c *command) bool { return c.depth > depth })
	for i, c := range commands {
		name, last := Program(c.words[0]), i == len(commands)-1
		endsPipe := c.piped != nil && (last || commands[i+1].piped != c)
		switch script := scriptOf(c.words, ""); {
		case depth == 0 && (c.detachedBy == "&>" || last && c.detachedBy == "&"):
			return "sh may take `" + c.detachedBy + "` to mean that it need not wait for `" + name + "`"
		case endsPipe && !judges(c.words) && !onlyFeeds(c.piped) && !strings.Contains(line, "pipefail"):
			return "its status is that of `" + name + "`, at the end of a pipe"
		case last && c.after != "" && Among(name, "true : echo") && !stopsEarly(commands):
			return "its status is that of the `" + name + "` at its end"
		case script != "" && depth < maxDepth && !slices.Contains(c.words, "pipefail"):
			if cause := hiddenStatus(script, depth+1); cause != "" {
				return cause
			}
		}
	}
	return ""
}

// judges reports whether a command's status is a verdict on what it reads.
func judges(words []string) bool {
	switch name := Program(words[0]); {
	case Among(name, "grep egrep rg"):
		return !HasFlag(words[1:], "-v")
	case Among(name, "awk gawk"):
		return strings.Contains(strings.Join(words, " "), "exit")
	case name == "jq":
		return HasFlag(words[1:], "-e")
	default:
		return Among(name, "diff cmp test [ xargs read while { ! python python3 node "+shells)
	}
}

// onlyFeeds reports whether a pipe starts with a command that merely supplies input.
func onlyFeeds(c *command) bool {
	return c.piped == nil && len(c.words) > 0 && Among(Program(c.words[0]), "echo printf cat yes")
}

func stopsEarly(commands []*command) bool {
	return slices.ContainsFunc(commands, func(c *command) bool {
		return slices.Contains(c.words, "exit") || c.words[0] == "set" && HasFlag(c.words[1:], "-e")
	})
}

// NeedsBash returns a word of the line that a plain sh may not know, and what to write in its place.
func NeedsBash(line string) (word, instead string) {
	for _, c := range scan(line, 0) {
		words := c.words
		for len(words) > 1 && Among(words[0], "if then elif else while until do ! {") {
			words = words[1:]
		}
		switch {
		case words[0] == "source":
			return "source", "write `. ./FILE` instead"
		case Among(words[0], "[[ pushd popd shopt declare"):
			return words[0], "put the line in `bash -c '...'`"
		case words[0] == "set" && slices.Contains(words, "pipefail"):
			return "pipefail", "put the line in `bash -o pipefail -c '...'`"
		}
	}
	return "", ""
}
