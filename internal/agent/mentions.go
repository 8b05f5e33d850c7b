package agent

import "strings"

// Headless hosts act on some words of a prompt: they paste in the file that @word names, or the skill
// that $word does. A prompt quotes checks, plans and earlier replies, none of which may choose that.

// escapeMentions breaks each mention outside the user's own task, and tells the agent so.
func escapeMentions(prompt, task, sign, escaped string, isMention func(before, after string) bool) string {
	head, tail, found := strings.Cut(prompt, task)
	if !found {
		head, task, tail = "", "", prompt
	}
	var text strings.Builder
	text.WriteString(head + task)
	for at := range len(tail) {
		if tail[at] == sign[0] && isMention(tail[:at], tail[at+1:]) {
			text.WriteString(escaped)
		} else {
			text.WriteByte(tail[at])
		}
	}
	if text.Len() == len(prompt) {
		return prompt
	}
	return text.String() + "In this message " + escaped + " stands for a plain " + sign + " sign.\n"
}

func startsWithSpace(text string) bool { return text == "" || strings.ContainsAny(text[:1], " \t\r\n") }

func (claude) prompt(pass Pass) string {
	return escapeMentions(pass.Prompt, pass.Task, "@", `\@`, func(before, after string) bool {
		inWord := before != "" && '!' <= before[len(before)-1] && before[len(before)-1] <= '~'
		return !inWord && !startsWithSpace(after)
	})
}

// Gemini CLI also rewrites every mention once one names a file, so the task's are escaped too.
func (gemini) prompt(pass Pass) string {
	return escapeMentions(pass.Prompt, "", "@", `\@`, func(_, after string) bool { return !startsWithSpace(after) })
}

// Codex finds a mention after a backslash too. A skill's name is in lower case, unlike most variables'.
func (codex) prompt(pass Pass) string {
	return escapeMentions(pass.Prompt, pass.Task, "$", `$\`, func(_, after string) bool {
		return after != "" && 'a' <= after[0] && after[0] <= 'z'
	})
}

func (opencode) prompt(pass Pass) string { return pass.Prompt }
