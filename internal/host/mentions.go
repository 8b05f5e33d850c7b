package host

import "strings"

// EscapeMentions breaks each mention outside the user's own words, and tells the agent so. Headless hosts
// paste in the file that @word names, or the skill that $word does. A prompt quotes checks, plans and earlier
// replies, none of which may choose that.
func EscapeMentions(
	prompt string, usersWords []string, sign, escaped string, isMention func(before, after string) bool,
) string {
	var text strings.Builder
	escape := func(part string) {
		for at := range len(part) {
			if part[at] == sign[0] && isMention(part[:at], part[at+1:]) {
				text.WriteString(escaped)
			} else {
				text.WriteByte(part[at])
			}
		}
	}
	rest := prompt
	for _, words := range usersWords {
		if before, after, found := strings.Cut(rest, words); found {
			escape(before)
			text.WriteString(words)
			rest = after
		}
	}
	escape(rest)
	if text.Len() == len(prompt) {
		return prompt
	}
	return text.String() + "In this message " + escaped + " stands for a plain " + sign + " sign.\n"
}

// StartsWord reports whether the text after a sign can be a name.
func StartsWord(after string) bool { return after != "" && !strings.ContainsAny(after[:1], " \t\r\n") }

// EscapeFiles is EscapeMentions for a host that leaves alone an @ within a word.
func EscapeFiles(prompt string, usersWords []string) string {
	return EscapeMentions(prompt, usersWords, "@", `\@`, func(before, after string) bool {
		inWord := before != "" && '!' <= before[len(before)-1] && before[len(before)-1] <= '~'
		return !inWord && StartsWord(after)
	})
}

// EscapeSkills is EscapeMentions for Codex, which finds one after a backslash too. A skill's name is in lower case,
// unlike most variables'.
func EscapeSkills(prompt string, usersWords []string) string {
	return EscapeMentions(prompt, usersWords, "$", `$\`, func(_, after string) bool {
		return after != "" && 'a' <= after[0] && after[0] <= 'z'
	})
}
