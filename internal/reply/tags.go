package reply

import (
	"iter"
	"strings"

	"ralph-loop/internal/text"
)

const (
	promiseTag = "promise"
	blockedTag = "blocked"
	doneTag    = "done"
	changedTag = "check-changed"
	commitTag  = "commit"

	// hole stands in prose where a tag was, so that one tag's content is never another's context.
	hole = "\x00"
	// blank is white space, and holes.
	blank = " \t\r\n\u00a0" + hole
	// mostTags bounds the work on an absurd message. The last ones are kept.
	mostTags = 10000
)

// tag is one of our elements in a message.
type tag struct {
	name, content string
	// at is the offset of its hole in the prose.
	at int
	// exact means that it is spelt as we ask: in lower case, with no spaces.
	exact, closed bool
	// fence is the code block that holds it, if any.
	fence *fence
}

// fence is a fenced code block. Offsets are into the prose, and close and end are 0 if it is never closed.
type fence struct{ open, body, close, end int }

func (t tag) isPlaceholder() bool {
	if strings.HasSuffix(t.content, "reason or question") {
		return true
	}
	switch strings.ToLower(strings.Trim(clip(t.content, 40), "[]{}<>")) {
	case "reason", "the reason", "your reason", "reason here", "why", "...", "…",
		"subject, blank line, body":
		return true
	}
	return false
}

// markAt reads "<name>" or "</name>" at the start of text, in any case and with stray spaces.
func markAt(text string) (name string, closing bool, length int) {
	end := strings.IndexByte(text[:min(len(text), 24)], '>')
	if end < 0 {
		return "", false, 0
	}
	name, closing = strings.CutPrefix(strings.TrimSpace(text[1:end]), "/")
	return strings.ToLower(strings.TrimSpace(name)), closing, end + 1
}

// nextMark finds the next mark whose name is accepted. at is -1 if there is none.
func nextMark(text string, from int, accept func(string) bool) (at, end int, name string, closing bool) {
	for {
		skip := strings.IndexByte(text[from:], '<')
		if skip < 0 {
			return -1, 0, "", false
		}
		from += skip
		if name, closing, length := markAt(text[from:]); accept(name) {
			return from, from + length, name, closing
		}
		from++
	}
}

// HasTag reports whether a message holds any of our tags, whatever it means there.
func HasTag(message string) bool {
	_, tags := extractTags(message)
	return len(tags) > 0
}

// extractTags returns the tags, and the message with a hole in place of each.
func extractTags(message string) (prose string, tags []tag) {
	message = strings.ReplaceAll(message, hole, "")
	ours := func(name string) bool {
		return name == promiseTag || name == blockedTag || name == doneTag || name == changedTag || name == commitTag
	}
	var out strings.Builder
	kept := 0
	for from := 0; ; {
		at, end, name, closing := nextMark(message, from, ours)
		if at < 0 {
			break
		}
		from = end
		if closing {
			continue
		}
		t := tag{name: name}
		closeAt, closeEnd, _, closed := nextMark(message, end, func(next string) bool { return next == name })
		switch {
		case closed:
			t.closed, t.content, from = true, message[end:closeAt], closeEnd
			t.exact = message[at:end] == "<"+name+">" && message[closeAt:closeEnd] == "</"+name+">"
		case name == commitTag:
			// As in `git revert <commit>`.
			continue
		default:
			t.content = unclosedContent(message[end:])
			if name == promiseTag || startsLine(message[:at]) {
				from += len(t.content)
			}
		}
		t.content = strings.TrimSpace(t.content)
		out.WriteString(message[kept:at])
		t.at, kept = out.Len(), from
		out.WriteString(hole)
		tags = append(tags, t)
		if len(tags) == 2*mostTags {
			tags = append(tags[:0], tags[mostTags:]...)
		}
	}
	if kept == 0 {
		return message, nil
	}
	out.WriteString(message[kept:])
	prose = out.String()
	if strings.Contains(prose, "```") || strings.Contains(prose, "~~~") {
		locateFences(prose, tags)
	}
	return prose, tags
}

// unclosedContent is the text that an unclosed tag was meant to hold.
func unclosedContent(rest string) string {
	if end := strings.IndexAny(rest, "<\n`"); end >= 0 {
		return rest[:end]
	}
	return rest
}

func startsLine(before string) bool {
	before = strings.TrimRight(before, " \t")
	return before == "" || strings.HasSuffix(before, "\n")
}

// markdownLines reads no HTML comments. A reply is not a document: a stray "<!--" must not hide a code block from us,
// and so pass off a tag that is on display as one that is said.
func markdownLines(prose string) iter.Seq[text.MarkdownLine] {
	return text.Markdown(prose, text.NoComments)
}

func locateFences(prose string, tags []tag) {
	var current *fence
	for line := range markdownLines(prose) {
		switch line.Kind {
		case text.OpeningFence:
			current = &fence{open: line.Start, body: line.End}
		case text.ClosingFence:
			current.close, current.end = line.Start, line.End
			current = nil
		}
		for ; len(tags) > 0 && tags[0].at < line.End; tags = tags[1:] {
			tags[0].fence = current
		}
	}
}

// isAside names the elements whose content the agent is not saying to us.
func isAside(name string) bool {
	switch name {
	case "think", "thinking", "thought", "reasoning", "scratchpad", "analysis", "example", "blockquote", "quote",
		"tool_result", "tool_response", "tool_output", "function_results", "stdout",
		"system-reminder", "task-notification":
		return true
	}
	return false
}

// withoutAsides removes thinking and pasted results. A block that is cut off runs to that end of the message.
func withoutAsides(message string) string {
	var out strings.Builder
	kept, open, opened := 0, "", 0
	for from := 0; ; {
		at, end, name, closing := nextMark(message, from, isAside)
		if at < 0 {
			break
		}
		from = end
		switch {
		case strings.HasSuffix(message[:at], "`"):
		case !closing && (open == "" || !startsLine(message[:opened]) && startsLine(message[:at])):
			open, opened = name, at
		case open == name && closing:
			out.WriteString(message[kept:opened])
			kept, open = end, ""
		case open == "":
			out.Reset()
			kept = end
		}
	}
	if open != "" && startsLine(message[:opened]) {
		return out.String() + message[kept:opened]
	}
	return out.String() + message[kept:]
}

// unescapeTags undoes the XML escaping that one host applies to our prompt, and that the agent copies.
func unescapeTags(message string) string {
	if !strings.Contains(message, "&lt;") {
		return message
	}
	var pairs []string
	for _, name := range []string{promiseTag, blockedTag, doneTag, changedTag, commitTag, "think", "thinking"} {
		for _, mark := range []string{name, "/" + name} {
			pairs = append(pairs, "&lt;"+mark+"&gt;", "<"+mark+">", "&lt;"+mark+">", "<"+mark+">")
		}
	}
	return strings.ReplaceAll(strings.NewReplacer(pairs...).Replace(message), "&quot;", `"`)
}

func unescapeEntities(text string) string {
	return strings.NewReplacer("&lt;", "<", "&gt;", ">", "&amp;", "&", "&quot;", `"`,
		"&apos;", "'", "&#39;", "'", "&#x27;", "'").Replace(text)
}
